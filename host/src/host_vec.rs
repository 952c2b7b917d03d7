//! New vectors for results, which may be very large.

use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, byte_size};

/// A vector of zeros whose pages are not yet touched, or an error where `vec!` would abort.
pub fn zeroed_vec<T: Element>(len: usize) -> Result<Vec<T>> {
    let bytes = byte_size::<T>(len)?;
    let mut zeros = bytemuck::try_zeroed_vec::<T>(len).map_err(|()| {
        let message = format!("cannot allocate {bytes} bytes of host memory");
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    ask_for_huge_pages(bytemuck::cast_slice_mut(&mut zeros));
    Ok(zeros)
}

/// Faulting in a new array 4 KiB at a time would take longer than the add.
fn ask_for_huge_pages(bytes: &mut [u8]) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    let length = bytes.len().saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within `bytes`, and this advice changes no contents.
        unsafe { libc::madvise(bytes[skipped..].as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
    }
}
