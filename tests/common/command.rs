//! Runs a program, and asserts on what it did.
#![allow(dead_code, reason = "each test crate uses a part")]

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

/// `VECADD_BIN` names it where the tests have been copied to another machine.
pub fn binary() -> PathBuf {
    std::env::var_os("VECADD_BIN").map_or(env!("CARGO_BIN_EXE_vecadd").into(), PathBuf::from)
}

/// The binary, with arguments split at spaces.
pub fn vecadd(arguments: &str) -> Command {
    vecadd_at(&binary(), arguments)
}

pub fn vecadd_at(binary: &Path, arguments: &str) -> Command {
    let mut command = Command::new(binary);
    command.args(arguments.split_whitespace()).env_remove("VECADD_DEVICE");
    command
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(!stderr.contains("panicked"), "{command:?}: {stderr}");
    Finished { code: output.status.code(), stdout, stderr }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let is_said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(is_said, "no {text:?} in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output, which must be one document.
    #[track_caller]
    pub fn json(&self) -> Value {
        let document: Value = serde_json::from_str(&self.stdout).expect(&self.stdout);
        assert_eq!(document["schema"], 1);
        document
    }
}
