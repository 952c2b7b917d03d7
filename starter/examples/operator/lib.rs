//! `saxpy` behind a C function, which rust_operator.py registers with PyTorch.

use std::collections::{BTreeMap, btree_map::Entry};
use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};
use vecadd::{Gpu, Result};

/// A handle for each GPU and stream. They are kept, since they must outlive every launch and graph.
static HANDLES: Mutex<BTreeMap<(usize, Option<usize>), Gpu>> = Mutex::new(BTreeMap::new());

/// # Safety
/// `stream` is a live stream of this GPU.
unsafe fn handle_on(device: usize, stream: *mut c_void) -> Result<Gpu> {
    let mut handles = HANDLES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(handle) = handles.get(&(device, Some(stream.addr()))) {
        return Ok(handle.clone());
    }
    let gpu = match handles.entry((device, None)) {
        Entry::Occupied(opened) => opened.into_mut(),
        Entry::Vacant(place) => {
            place.insert(vecadd::open_gpu(device)?.with_kernels(vecadd::include_kernels!())?)
        }
    };
    // SAFETY: the handle is used only by calls that are given this stream, while it is alive.
    let handle = gpu.with_queue(&unsafe { gpu.borrow_stream(stream)? })?;
    handles.insert((device, Some(stream.addr())), handle.clone());
    Ok(handle)
}

/// Queues `out = a * x + y` on the stream, and returns 0 at once. On a failure, it writes the reason to
/// `message` and returns its length.
///
/// # Safety
/// `stream` is a live stream of this GPU. Each address has `len` elements that are ordered on it, and
/// `out` overlaps neither input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn saxpy_f32(
    device: usize,
    stream: *mut c_void,
    a: f32,
    &[x, y, out]: &[u64; 3],
    len: usize,
    message: &mut [u8; 1024],
) -> usize {
    // SAFETY: the caller guarantees the stream and the memory, and `HANDLES` keeps the queue alive.
    let queued = unsafe {
        handle_on(device, stream).and_then(|gpu| {
            let queue = gpu.queue();
            let arguments = (queue.view(x, len)?, queue.view(y, len)?, a);
            gpu.transform_arrays_into(kernels::saxpy, arguments, queue.view_mut(out, len)?)
        })
    };
    let reason = queued.map_or_else(|error| error.to_string(), |()| String::new());
    let count = reason.len().min(message.len());
    message[..count].copy_from_slice(&reason.as_bytes()[..count]);
    count
}
