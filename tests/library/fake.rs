//! The fake driver, loaded into this process.

use libloading::Library;
use serde_json::{Value, json};
use std::env;
use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// Loaded before vecadd asks for the driver, so it is found by that name.
static LIBRARY: LazyLock<Mutex<Library>> = LazyLock::new(|| {
    let mut path = crate::built::fake("driver");
    if cfg!(windows) {
        let renamed = Path::new(env!("CARGO_TARGET_TMPDIR")).join(vecadd_platform::library::DRIVER);
        // It fails only while another run of these tests has the copy loaded.
        let _ = std::fs::copy(path, &renamed);
        path = renamed;
    }
    // SAFETY: our own library, with no initialisers.
    Mutex::new(unsafe { Library::new(path) }.unwrap())
});

/// One test's turn with the driver. When it ends, nothing may be leaked or violated.
pub struct Fake(MutexGuard<'static, Library>);

impl Fake {
    pub fn new(config: Value) -> Self {
        let fake = Self(LIBRARY.lock().unwrap_or_else(PoisonError::into_inner));
        fake.configure(config);
        fake
    }

    pub fn configure(&self, config: Value) {
        let config = CString::new(config.to_string()).unwrap();
        // SAFETY: the function has this signature.
        unsafe {
            self.0.get::<unsafe extern "C" fn(*const c_char)>(b"fake_configure").unwrap()(
                config.as_ptr(),
            )
        }
    }

    pub fn report(&self) -> Value {
        // SAFETY: the function has this signature, and returns a C string that it never frees.
        let text = unsafe {
            CStr::from_ptr(self.0.get::<extern "C" fn() -> *const c_char>(b"fake_report").unwrap()())
        };
        serde_json::from_slice(text.to_bytes()).unwrap()
    }

    pub fn access_before_wait(&self, ptx: &str, entry: &str) -> String {
        type Function = unsafe extern "C" fn(*const c_char, *const c_char) -> *const c_char;
        let [ptx, entry] = [ptx, entry].map(|text| CString::new(text).unwrap());
        // SAFETY: the function has this signature, and returns a C string that it never frees.
        let text = unsafe {
            let function = self.0.get::<Function>(b"fake_access_before_wait").unwrap();
            CStr::from_ptr(function(ptx.as_ptr(), entry.as_ptr()))
        };
        text.to_string_lossy().into()
    }

    pub fn calls(&self, function: &str) -> u64 {
        self.report()["calls"][function].as_u64().unwrap_or(0)
    }

    pub fn peak_mebibytes(&self) -> u64 {
        self.report()["peak_bytes"].as_u64().unwrap() >> 20
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let report = self.report();
            assert_eq!(
                (&report["violations"], &report["live"]),
                (&json!([]), &json!(0)),
                "{report}"
            );
        }
    }
}

/// Runs this test in a process of its own. There it has the driver to itself, so long tests need not take turns.
pub fn alone(test: impl FnOnce()) {
    const IS_ALONE: &str = "VECADD_TEST_IS_ALONE";
    let this = std::thread::current();
    // The harness names a test's thread after it, unless it has no threads to give.
    let name = this.name().filter(|&name| name != "main" && env::var_os(IS_ALONE).is_none());
    let Some(name) = name else { return test() };
    let mut child = Command::new(env::current_exe().unwrap());
    let ended = child.args(["--exact", name]).env(IS_ALONE, "1").output().unwrap();
    let said = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
    assert!(ended.status.success() && said.contains(" 1 passed"), "{}\n{said}", ended.status);
}
