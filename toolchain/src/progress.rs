//! Says why a build is taking long, while it still is.

use std::io::Write;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{env, io, thread};

const PATIENCE: Duration = Duration::from_secs(30);

/// Cargo shows a build script's output only at its end, so there this writes to cargo's own.
pub fn say(text: &str) {
    let line = format!("vecadd: {text}\n");
    let _nobody_listens =
        match env::var_os("NUM_JOBS").and_then(|_| vecadd_platform::process::parents_stderr()) {
            Some(mut of_cargo) => of_cargo.write_all(line.as_bytes()),
            None => io::stderr().write_all(line.as_bytes()),
        };
}

/// Speaks up each time that the wait has doubled.
pub fn while_compiling<R>(compile: impl FnOnce() -> R) -> R {
    let ((running, ended), start) = (channel::<()>(), Instant::now());
    thread::scope(|scope| {
        let _does_without = thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(start.elapsed().max(PATIENCE))
                == Err(RecvTimeoutError::Timeout)
            {
                say(&format!(
                    "still compiling the kernels for the GPU, after {} s",
                    start.elapsed().as_secs()
                ));
            }
        });
        let _running = running;
        compile()
    })
}
