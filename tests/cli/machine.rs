//! A pretend machine for the binary to run on: a folder, and the fake driver.

use crate::built;
use crate::command::{Finished, binary, finish, vecadd_at};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use vecadd_platform::library::{DRIVER, NVML};

/// On Windows the binary looks in the system folder alone. Only a manifest beside it comes before that.
const MANIFEST: &str = r#"<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">
<assemblyIdentity type="win32" name="vecadd" version="1.0.0.0"/>
<file name="nvcuda.dll"/><file name="nvml.dll"/>
</assembly>"#;

/// The fake's GPU memory is the host's, and faulting it in again and again would take much of the tests' time.
const KEEP_FREED_MEMORY: &str = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=4000000000:glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1";

/// Windows may refuse to delete any link to a file that another test has loaded, so there it is a copy.
fn link(original: PathBuf, link: &Path) {
    if cfg!(windows) || fs::hard_link(&original, link).is_err() {
        fs::copy(&original, link).unwrap();
    }
}

pub struct Machine {
    root: TempDir,
    config: Value,
    nvml_script: Value,
}

pub fn with_gpu() -> Machine {
    Machine::new(json!({}))
}

pub fn with_no_gpu() -> Machine {
    Machine::new(json!({ "gpus": [] }))
}

pub fn with_fault(fault: Value) -> Machine {
    Machine::new(json!({ "gpus": [{ "fault": fault, "memory": 128 << 20 }] }))
}

impl Machine {
    pub fn new(config: Value) -> Self {
        let machine = Self { root: tempfile::tempdir().unwrap(), config, nvml_script: json!({}) };
        fs::create_dir(machine.path("")).unwrap();
        link(built::fake("driver"), &machine.driver());
        if cfg!(windows) {
            link(binary(), &machine.binary());
            fs::write(machine.binary().with_extension("exe.manifest"), MANIFEST).unwrap();
        }
        // It cannot be loaded, and hides this machine's own.
        fs::write(machine.driver().with_file_name(NVML), "").unwrap();
        machine
    }

    /// With the fake NVML, whose source says what its script is.
    pub fn with_nvml(self, nvml_script: Value) -> Self {
        let library = self.driver().with_file_name(NVML);
        fs::remove_file(&library).unwrap();
        link(built::fake("nvml"), &library);
        Self { nvml_script, ..self }
    }

    pub fn driver(&self) -> PathBuf {
        self.root.path().join(DRIVER)
    }

    pub fn binary(&self) -> PathBuf {
        if cfg!(windows) { self.root.path().join("vecadd.exe") } else { binary() }
    }

    pub fn replace_driver(&self, library: &[u8]) {
        fs::remove_file(self.driver()).unwrap();
        fs::write(self.driver(), library).unwrap();
    }

    /// With a file for `add` to read.
    pub fn prepared(&self) -> &Self {
        self.write("ones.txt", "1\n1\n")
    }

    /// In the folder that commands run in.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = vecadd_at(&self.binary(), arguments);
        command
            .current_dir(self.path(""))
            .env("LD_LIBRARY_PATH", self.root.path())
            .env("FAKE_CUDA", self.config.to_string())
            .env("FAKE_NVML", self.nvml_script.to_string())
            .env("FAKE_CUDA_LOG", self.root.path().join("log"))
            .env_remove("CUDA_VISIBLE_DEVICES");
        command
    }

    /// The greatest figure at this JSON pointer in the fake driver's report on any process.
    pub fn most(&self, pointer: &str) -> u64 {
        let log = fs::read_to_string(self.root.path().join("log")).unwrap();
        let figure = |line| serde_json::from_str::<Value>(line).unwrap().pointer(pointer)?.as_u64();
        log.lines().filter_map(figure).max().unwrap()
    }

    /// Runs a command, which must leak nothing and break none of the driver's rules.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Finished {
        let finished = finish(self.command(arguments).env("GLIBC_TUNABLES", KEEP_FREED_MEMORY));
        for line in fs::read_to_string(self.root.path().join("log")).unwrap_or_default().lines() {
            let report: Value = serde_json::from_str(line).unwrap();
            assert_eq!(
                (&report["violations"], &report["live"]),
                (&json!([]), &json!(0)),
                "{arguments}"
            );
        }
        finished
    }
}

/// For cases that spend their time waiting.
pub fn at_once<T: Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    let test = &test;
    std::thread::scope(|scope| {
        cases.into_iter().for_each(|case| _ = scope.spawn(move || test(case)))
    });
}
