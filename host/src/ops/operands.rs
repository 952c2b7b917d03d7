//! What the operations have in common: the length of their arrays, device copies of slices, and untyped arrays.

use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, same_length};
use crate::gpu::Gpu;
use crate::memory::{DeviceArray, DeviceView};
use std::ops::Range;
use vecadd_device::cpu::Entry;
use vecadd_device::tile::PerElement;
use vecadd_device::{Arguments, Declaration, Extent, Input, Output};

/// The CPU could run any type, but a program that passed there would then fail on a GPU.
#[inline]
pub fn require_listed<K: Declaration<T>, T>() -> Result<()> {
    if const { Entry::of::<K, T>().is_listed } {
        return Ok(());
    }
    let name = if K::IS_GENERAL { K::NAME.kernel } else { K::NAME.function };
    let element = K::NAME.element;
    let error = Error::new(ErrorKind::InvalidPtx, format!("{name} is not declared for {element}"));
    Err(error.note(format!(
        "add that to the `types` of its declaration, which are {}",
        K::TYPES.join(", ")
    )))
}

/// Each array among the arguments.
pub fn extents(arguments: impl Arguments) -> Vec<Extent> {
    let mut found = Vec::new();
    arguments.for_each(&mut |argument| found.extend(argument.extent));
    found
}

/// The one length of all arrays that are not whole. With no such array, it is that of the first whole one.
#[inline]
pub fn length_of<F: PerElement<T>, T>(
    arguments: impl Arguments,
    outputs: impl Arguments,
) -> Result<usize> {
    let (mut len, mut are_equal) = (None, true);
    (arguments, outputs).for_each(&mut |argument| {
        if let Some(array) = argument.extent.filter(|array| !array.is_whole) {
            are_equal &= *len.get_or_insert(array.len) == array.len;
        }
    });
    match len {
        Some(len) if are_equal => Ok(len),
        _ => odd_length(F::NAME.function, F::ARRAYS, &extents(arguments), &extents(outputs)),
    }
}

#[cold]
fn odd_length(
    function: &str,
    names: &[&str],
    arguments: &[Extent],
    outputs: &[Extent],
) -> Result<usize> {
    let numbered: &[_] =
        if outputs.len() == 1 { &["the output"] } else { &["output 0", "output 1", "output 2"] };
    // In place, the caller has passed no output.
    let is_apart = |out: &Extent| {
        arguments.iter().all(|array| (array.start, array.len) != (out.start, out.len))
    };
    let named = names
        .iter()
        .zip(arguments)
        .chain(numbered.iter().zip(outputs).filter(|(_, out)| is_apart(out)));
    let lengths =
        named.filter(|(_, array)| !array.is_whole).map(|(&name, array)| (name, array.len));
    match (lengths.clone().next(), arguments.first()) {
        (Some(_), _) => same_length(lengths),
        (None, Some(whole)) => Ok(whole.len),
        (None, None) => {
            let message = format!("{function} takes no array, so nothing gives its length");
            Err(Error::new(ErrorKind::LengthMismatch, message)
                .note("pass it outputs, with a method that ends in `_into`"))
        }
    }
}

/// Says where the length came from, if a function that has only whole arrays fails. It is the likeliest cause.
pub fn blame_length<F: PerElement<T>, T>(
    error: Error,
    arguments: F::Arguments,
    cure: &str,
) -> Error {
    let arrays = extents(arguments);
    match (F::ARRAYS.first(), arrays.first()) {
        (Some(name), Some(Extent { len, .. }))
            if error.kind() == ErrorKind::KernelFault
                && arrays.iter().all(|array| array.is_whole) =>
        {
            let function = F::NAME.function;
            error.note(format!("{function} takes only whole arrays, so it was called for each of the {len} elements of `{name}`; {cure}"))
        }
        _ => error,
    }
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

/// A slice or a view without its type. vecadd's own operations take these, so that users' crates need not compile their
/// loops again.
#[derive(Clone, Copy)]
pub struct Untyped(*mut (), usize);

impl Untyped {
    pub fn of<T: Element>(slice: &[T]) -> Self {
        Self(slice.as_ptr().cast_mut().cast(), slice.len())
    }

    pub fn of_mut<T: Element>(slice: &mut [T]) -> Self {
        Self(slice.as_mut_ptr().cast(), slice.len())
    }

    pub fn of_view<T: Element>(view: DeviceView<T>) -> Self {
        Self(view.start().for_kernel(), view.len())
    }

    /// # Safety
    /// It holds `T`s, and is valid for as long as the result is used.
    pub unsafe fn input<T: Element>(self) -> Input<T> {
        // SAFETY: the caller guarantees it.
        unsafe { Input::new(self.0.cast(), self.1) }
    }

    /// # Safety
    /// As for `input`, and it is borrowed mutably.
    pub unsafe fn output<T: Element>(self) -> Output<T> {
        // SAFETY: the caller guarantees it.
        unsafe { Output::new(self.0.cast(), self.1) }
    }
}
