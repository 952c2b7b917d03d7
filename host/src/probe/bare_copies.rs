//! The driver's own copies, with no staging of ours: what our transfers are measured against.

use crate::base::HostPointer;
use crate::element::Element;
use crate::error::{Result, same_length};
use crate::memory::{DeviceView, DeviceViewMut, Queue};

fn require_equal(source: usize, destination: usize) -> Result<()> {
    same_length([("the source", source), ("the destination", destination)]).map(drop)
}

/// Queues a copy within the GPU.
pub fn queue_device_copy<T: Element>(
    queue: &Queue,
    from: DeviceView<T>,
    to: DeviceViewMut<T>,
) -> Result<()> {
    queue.copy(from, to)
}

/// Makes one copy of each pair, and waits. The uploads go on the first queue and the download on
/// the second, so two different queues run them at once.
pub fn copy_across_link<T: Element>(
    [up, down]: [&Queue; 2],
    uploads: &mut [(&[T], DeviceViewMut<T>)],
    download: Option<(DeviceView<T>, &mut [T])>,
) -> Result<()> {
    up.stream().require_waitable().and(down.stream().require_waitable())?;
    let uploading = (!uploads.is_empty()).then(|| up.stream().pending());
    let downloading = download.is_some().then(|| down.stream().pending());
    for (from, to) in uploads {
        require_equal(from.len(), to.len())?;
        // SAFETY: they have one length, and are borrowed until the stream has been waited for.
        up.submit(&[to.lent()], None, &mut |stream| unsafe {
            stream.queue_upload(
                HostPointer::new(from.as_ptr()),
                to.as_view().start(),
                size_of_val(*from),
            )
        })?;
    }
    if let Some((from, to)) = download {
        require_equal(from.len(), to.len())?;
        // SAFETY: they have one length, and are borrowed until the stream has been waited for.
        down.submit(&[from.lent()], None, &mut |stream| unsafe {
            stream.queue_download(from.start(), HostPointer::new(to.as_mut_ptr()), from.bytes())
        })?;
    }
    [uploading, downloading].into_iter().flatten().try_for_each(|pending| pending.finish())
}
