//! What reports say of an error: its kind, its message, and the exit code that it earns.

use serde::{Deserialize, Serialize};
use serde_repr::{Deserialize_repr, Serialize_repr};
use std::fmt;
use std::process::ExitCode;
use vecadd_host::ErrorKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize_repr, Deserialize_repr)]
#[repr(u8)]
pub enum Exit {
    Success = 0,
    Wrong = 1,
    BadInput = 2,
    NoGpu = 3,
    Failed = 4,
}

impl Exit {
    pub fn verdict(passed: bool) -> Self {
        if passed { Self::Success } else { Self::Wrong }
    }

    /// Of several GPUs' outcomes. A wrong result comes first: it is the one that passes unnoticed.
    pub fn gravest(exits: impl IntoIterator<Item = Self>) -> Self {
        exits
            .into_iter()
            .max_by_key(|&exit| (exit == Self::Wrong, exit as u8))
            .unwrap_or(Self::Success)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        (exit as u8).into()
    }
}

/// Like `anyhow!`, for the user's mistake, as opposed to the machine's failure.
#[macro_export]
macro_rules! bad_input {
    ($($format:tt)*) => {
        anyhow::Error::new($crate::Problem::bad_input(format!($($format)*)))
    };
}
pub use bad_input;

/// An error as reports give it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    pub kind: String,
    pub message: String,
    pub exit_code: Exit,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cuda_code: Option<u32>,
}

impl Problem {
    pub fn new(kind: &str, exit_code: Exit, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), message: message.into(), exit_code, cuda_code: None }
    }

    pub fn bad_input(message: impl Into<String>) -> Self {
        Self::new("bad_input", Exit::BadInput, message)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

impl From<&anyhow::Error> for Problem {
    fn from(error: &anyhow::Error) -> Self {
        let (message, library) = (format!("{error:#}"), error.downcast_ref::<vecadd_host::Error>());
        if let Some(problem) = error.downcast_ref::<Self>() {
            return Self { message, ..problem.clone() };
        }
        let (kind, exit) = library.map_or(("system", Exit::Failed), |it| classify(it.kind()));
        Self { cuda_code: library.and_then(|it| it.cuda_code()), ..Self::new(kind, exit, message) }
    }
}

fn classify(kind: ErrorKind) -> (&'static str, Exit) {
    match kind {
        ErrorKind::NoDriver => ("no_driver", Exit::NoGpu),
        ErrorKind::StubDriver => ("stub_driver", Exit::NoGpu),
        ErrorKind::NoGpu => ("no_gpu", Exit::NoGpu),
        ErrorKind::NoSuchGpu => ("no_such_gpu", Exit::NoGpu),
        ErrorKind::BrokenDriver => ("broken_driver", Exit::NoGpu),
        ErrorKind::DriverMismatch => ("driver_mismatch", Exit::NoGpu),
        ErrorKind::DriverTooOld => ("driver_too_old", Exit::NoGpu),
        ErrorKind::GpuTooOld => ("gpu_too_old", Exit::NoGpu),
        ErrorKind::GpuBusy => ("gpu_busy", Exit::NoGpu),
        ErrorKind::OutOfMemory => ("out_of_memory", Exit::BadInput),
        ErrorKind::InvalidPtx => ("invalid_ptx", Exit::BadInput),
        ErrorKind::InvalidLaunch => ("invalid_launch", Exit::BadInput),
        ErrorKind::Ecc => ("ecc", Exit::Failed),
        ErrorKind::KernelFault => ("kernel_fault", Exit::Failed),
        _ => ("driver", Exit::Failed),
    }
}
