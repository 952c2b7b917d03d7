//! What the operations have in common: the length of their arrays, device copies of slices, and untyped arrays.

use crate::base::{HostPointer, Pointer};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, same_length};
use crate::gpu::Gpu;
use crate::memory::{DeviceArray, DeviceView};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;
use vecadd_device::cpu::Entry;
use vecadd_device::tile::PerElement;
use vecadd_device::{Arguments, Declaration, Extent, Input, Output};

/// The CPU could run any type, but a program that passed there would then fail on a GPU.
#[inline]
pub fn require_listed<K: Declaration<T>, T>() -> Result<()> {
    if const { Entry::for_gpu::<K, T>().is_listed } {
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
fn extents(arguments: impl Arguments) -> Vec<Extent> {
    let mut found = Vec::new();
    arguments.for_each(&mut |argument| found.extend(argument.extent));
    found
}

/// The one length of all ranges, and of all arrays that are not whole, if there are any.
#[inline]
pub fn common_length<F: PerElement<T>, T>(
    arguments: impl Arguments,
    outputs: impl Arguments,
) -> Result<Option<usize>> {
    let (mut len, mut are_equal) = (None, true);
    (arguments, outputs).for_each(&mut |argument| {
        are_equal &= argument.elements.is_none_or(|own| *len.get_or_insert(own) == own);
    });
    if are_equal {
        Ok(len)
    } else {
        odd_length(F::ARRAYS, &with_lengths(arguments), &with_lengths(outputs)).map(Some)
    }
}

/// The [`common_length`], or else that of the first whole array.
#[inline]
pub fn length_of<F: PerElement<T>, T>(
    arguments: impl Arguments,
    outputs: impl Arguments,
) -> Result<usize> {
    let mut len = common_length::<F, T>(arguments, outputs)?;
    arguments.for_each(&mut |argument| len = len.or(argument.extent.map(|whole| whole.len)));
    len.ok_or_else(|| {
        let message = format!("{} takes no array, so nothing gives its length", F::NAME.function);
        Error::new(ErrorKind::LengthMismatch, message)
            .note("give it a `#[range]` in place of an `#[index]`")
    })
}

/// Each array and each range, as its address and the elements that it gives.
fn with_lengths(arguments: impl Arguments) -> Vec<(Option<usize>, Option<usize>)> {
    let mut found = Vec::new();
    arguments.for_each(&mut |it| found.push((it.extent.map(|array| array.start), it.elements)));
    found.retain(|&it| it != (None, None));
    found
}

#[cold]
fn odd_length<A: PartialEq>(
    names: &[&str],
    arguments: &[(A, Option<usize>)],
    outputs: &[(A, Option<usize>)],
) -> Result<usize> {
    let numbered: &[_] =
        if outputs.len() == 1 { &["the output"] } else { &["output 0", "output 1", "output 2"] };
    // In place, the caller has passed no output.
    let apart = numbered.iter().zip(outputs).filter(|(_, out)| !arguments.contains(out));
    same_length(
        names
            .iter()
            .zip(arguments)
            .chain(apart)
            .filter_map(|(&name, &(_, len))| Some((name, len?))),
    )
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
                && with_lengths(arguments).iter().all(|(_, elements)| elements.is_none()) =>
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
    let mut arrays = extents(arguments);
    // SAFETY: the caller guarantees the ranges. Each array stays as it was, or becomes a copy that the caller keeps.
    unsafe {
        let copies = replace_with_copies(gpu, &mut arrays, &wanted)?;
        let mut places = arrays.iter().map(|array| (array.start, array.len));
        Ok((arguments.map_arrays(&mut |_| places.next().unwrap_or_default()), copies))
    }
}

/// # Safety
/// As for [`with_copies`].
unsafe fn replace_with_copies(
    gpu: &Gpu,
    arrays: &mut [Extent],
    wanted: &dyn Fn(Extent) -> Option<Range<usize>>,
) -> Result<Vec<DeviceArray<u8>>> {
    let mut copies = Vec::new();
    for array in arrays {
        let (Some(range), size) = (wanted(*array), array.element_size) else { continue };
        // SAFETY: the caller guarantees the range.
        let copy = unsafe { gpu.copy_of(array.start + range.start * size, range.len() * size)? };
        (array.start, array.len) = (copies.push_mut(copy).device_ptr() as usize, range.len());
    }
    Ok(copies)
}

/// Overwrites each range that was written with its copy, once the work on that has ended.
///
/// # Safety
/// [`with_copies`] made the copies of these ranges, which are borrowed mutably where they are written.
pub unsafe fn copy_back(
    gpu: &Gpu,
    arguments: impl Arguments,
    copies: &[DeviceArray<u8>],
    wanted: impl Fn(Extent) -> Option<Range<usize>>,
) -> Result<()> {
    let copied = extents(arguments).into_iter().filter_map(|array| Some((array, wanted(array)?)));
    for ((array, range), copy) in copied.zip(copies).filter(|((array, _), _)| array.is_output) {
        let (from, to) = (
            DeviceView::from(copy),
            HostPointer::at(array.start + range.start * array.element_size),
        );
        from.lent().wait()?;
        // SAFETY: the caller guarantees the range, which is as long as its copy.
        unsafe {
            gpu.shared().pipeline.download(
                from.start(),
                slice::from_raw_parts_mut(to.cast::<MaybeUninit<u8>>(), from.len()),
            )?
        };
    }
    Ok(())
}

/// The arguments, less the first elements of each array that is not whole.
///
/// # Safety
/// Those have that many.
#[inline]
pub unsafe fn skipping<A: Arguments>(arguments: A, elements: usize) -> A {
    let rest = &mut |Extent { start, len, element_size, is_whole, .. }| match is_whole {
        true => (start, len),
        false => (start + elements * element_size, len - elements),
    };
    // SAFETY: each array becomes a part of itself.
    unsafe { arguments.map_arrays(rest) }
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
