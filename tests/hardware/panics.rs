//! A kernel's panic. It ruins the GPU for its process, so each happens in a child.

use crate::own_kernels::{PANICS, with_lessons};
use std::process::Command;
use vecadd::ErrorKind;

crate::tests!(a_panic_in_a_kernel_is_an_error);

const WHICH: &str = "VECADD_TEST_PANIC";

fn a_panic_in_a_kernel_is_an_error() {
    if let Ok(number) = std::env::var(WHICH) {
        let gpu = with_lessons(&vecadd::open_gpu(0).unwrap());
        let error = PANICS[number.parse::<usize>().unwrap()](&gpu).unwrap_err();
        return assert_eq!(error.kind(), ErrorKind::KernelFault, "{error}");
    }
    for number in 0..PANICS.len() {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.arg("a_panic_in_a_kernel_is_an_error").env(WHICH, number.to_string());
        crate::command::finish(&mut child).exits(0).says("1 passed");
    }
}
