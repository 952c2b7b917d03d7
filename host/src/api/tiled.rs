//! What transforms and reductions both need: their length, and device copies of host slices.

use super::gpu::Gpu;
use crate::arrays::DeviceArray;
use crate::base::{Error, ErrorKind, Result, same_length};
use crate::work::{Engine, extents};
use std::ops::Range;
use vecadd_device::cpu::Entry;
use vecadd_device::tiled::PerElement;
use vecadd_device::{Arguments, Declaration, Extent};

/// The CPU could run any type, but a program that passed there would then fail on a GPU.
#[inline]
pub fn require_listed<K: Declaration<T>, T>() -> Result<()> {
    if const { Entry::of::<K, T>().is_listed } {
        return Ok(());
    }
    let name = if K::NAME.function.is_empty() { K::NAME.kernel } else { K::NAME.function };
    let (element, listed) = (K::NAME.element, K::TYPES.join(", "));
    let error = Error::new(ErrorKind::InvalidPtx, format!("{name} is not declared for {element}"));
    Err(error.note(match K::NAME.kernel {
        "transform" | "reduce" if !K::IS_GENERAL => {
            format!("give its attribute `types = [{listed}, {element}]`")
        }
        _ => format!("end its declaration with `types: [{listed}, {element}]`"),
    }))
}

/// The one length of all arrays that are not whole. With no such array, it is that of the first whole one.
pub fn length_of<F: PerElement<T>, T>(
    arguments: impl Arguments,
    outputs: impl Arguments,
) -> Result<usize> {
    let (arguments, outputs) = (extents(arguments), extents(outputs));
    let names: &[_] =
        if outputs.len() == 1 { &["the output"] } else { &["output 0", "output 1", "output 2"] };
    let named = F::ARRAYS.iter().zip(&arguments).chain(names.iter().zip(&outputs));
    let lengths =
        named.filter(|(_, array)| !array.is_whole).map(|(&name, array)| (name, array.len));
    match (lengths.clone().next(), arguments.first()) {
        (Some(_), _) => same_length(lengths),
        (None, Some(whole)) => Ok(whole.len),
        (None, None) => {
            let message =
                format!("{} takes no array, so nothing gives its length", F::NAME.function);
            Err(Error::new(ErrorKind::LengthMismatch, message)
                .note("pass it outputs, with a method that ends in `_into`"))
        }
    }
}

pub fn gpu_of(engine: &(impl Engine + ?Sized)) -> Option<&Gpu> {
    engine.gpu()?.downcast_ref()
}

/// The arguments, with a device copy in place of each array that `wanted` gives a range of. They need the copies.
///
/// # Safety
/// Those ranges are readable host memory.
pub unsafe fn with_copies<A: Arguments>(
    gpu: &Gpu,
    arguments: A,
    wanted: impl Fn(Extent) -> Option<Range<usize>>,
) -> Result<(A, Vec<DeviceArray<u8>>)> {
    let (mut places, mut copies) = (Vec::new(), Vec::new());
    for array @ Extent { start, len, element_size, .. } in extents(arguments) {
        places.push(match wanted(array) {
            None => (start, len),
            Some(range) => {
                // SAFETY: the caller guarantees the range.
                let copy = unsafe {
                    gpu.copy_of(start + range.start * element_size, range.len() * element_size)?
                };
                (copies.push_mut(copy).device_ptr() as usize, range.len())
            }
        });
    }
    let mut places = places.into_iter();
    // SAFETY: each array stays as it was, or becomes a copy that the caller keeps.
    Ok((unsafe { arguments.map_arrays(&mut |_| places.next().unwrap_or_default()) }, copies))
}

pub fn if_whole(array: Extent) -> Option<Range<usize>> {
    array.is_whole.then_some(0..array.len)
}
