//! New vectors for results, which may be very large.

use super::element::Element;
use super::error::{Error, ErrorKind, Result, byte_size};
use vecadd_platform::memory::ask_for_huge_pages;

/// A vector of zeros whose pages are not yet touched, or an error where `vec!` would abort.
pub fn zeroed_vec<T: Element>(len: usize) -> Result<Vec<T>> {
    let bytes = byte_size::<T>(len)?;
    let mut zeros = bytemuck::try_zeroed_vec::<T>(len).map_err(|()| {
        let message = format!("cannot allocate {bytes} bytes of host memory");
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    ask_for_huge_pages(&mut zeros);
    Ok(zeros)
}
