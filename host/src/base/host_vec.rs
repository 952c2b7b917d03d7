//! New vectors for results, which may be very large.

use crate::error::{Error, ErrorKind, Result, byte_size};
use bytemuck::{TransparentWrapper, TransparentWrapperAlloc, Zeroable};
use vecadd_device::Plain;
use vecadd_platform::memory::ask_for_huge_pages;

#[repr(transparent)]
struct Zeroed<T>(T);

// SAFETY: `Plain` guarantees that zeros are a value.
unsafe impl<T: Plain> Zeroable for Zeroed<T> {}
// SAFETY: it is `repr(transparent)`, and adds no condition.
unsafe impl<T> TransparentWrapper<T> for Zeroed<T> {}

/// A vector of zeros whose pages are not yet touched, or an error where `vec!` would abort.
pub fn zeroed_vec<T: Plain>(len: usize) -> Result<Vec<T>> {
    let bytes = byte_size::<T>(len)?;
    let mut zeros =
        bytemuck::try_zeroed_vec(len).map(Zeroed::peel_vec).map_err(|()| no_room(bytes))?;
    ask_for_huge_pages(&mut zeros);
    Ok(zeros)
}

/// `vec![value; len]`, or an error where that would abort.
pub fn filled_vec<T: Copy>(value: T, len: usize) -> Result<Vec<T>> {
    let (mut all, bytes) = (Vec::new(), byte_size::<T>(len)?);
    all.try_reserve_exact(len).map_err(|_| no_room(bytes))?;
    all.resize(len, value);
    Ok(all)
}

fn no_room(bytes: usize) -> Error {
    Error::new(ErrorKind::OutOfMemory, format!("cannot allocate {bytes} bytes of host memory"))
}
