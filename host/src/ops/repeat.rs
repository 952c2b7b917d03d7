//! A loop whose launches reach the GPU in graphs.

use crate::backend::{Backend, Handle};
use crate::cpu::Cpu;
use crate::error::Error;
use crate::gpu::Gpu;
use duplicate::duplicate_item;

#[duplicate_item(Each; [Gpu]; [Cpu]; [Backend])]
impl Each {
    /// Does `(0..times).try_for_each(body)`, with the same results whatever the body does. On a GPU, short kernels then cost
    /// about a microsecond each, in place of three or four.
    ///
    /// The body runs on the host every time. Once the launches on this handle's queue have come round a few times with the very
    /// same arguments, they go to the GPU as a CUDA graph, 16 or more at once. Anything else ends that until they repeat again:
    /// another scalar or array, a copy, or a wait. So it pays from a few hundred launches with no wait among them.
    ///
    /// All has been queued when it returns. On the CPU and on a borrowed stream, it is the plain loop.
    ///
    /// ```
    /// let backend = vecadd::open_gpu_or_cpu()?;
    /// let (mut total, step) = (backend.zeros(2)?, backend.upload(&[1, 2])?);
    /// backend.repeat(1000, |_| backend.add_arrays_in_place(&mut total, &step))?;
    /// assert_eq!(total.download()?, [1000, 2000]);
    /// # Ok::<(), vecadd::Error>(())
    /// ```
    pub fn repeat<E: From<Error>>(
        &self,
        times: usize,
        body: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let replaying =
            self.gpu().map(|gpu| gpu.queue().stream().start_replaying()).transpose()?.flatten();
        (0..times).try_for_each(body)?;
        Ok(replaying.map_or(Ok(()), |replaying| replaying.finish())?)
    }
}
