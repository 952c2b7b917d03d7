//! A shared library that is built on vecadd. scripts/test-dependent looks at what it exports.

#[unsafe(no_mangle)]
pub extern "C" fn has_gpu() -> bool {
    vecadd::open_gpu(0).is_ok()
}
