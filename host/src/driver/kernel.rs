//! One loaded kernel, and its launch.

use super::codes::NOT_FOUND;
use super::header::*;
use super::module::Module;
use super::result::{CallResult, call, raw};
use super::stream::Stream;
use crate::error::{Error, ErrorKind, Result};
use cust::function::FunctionAttribute;
use std::ffi::c_void;
use std::fmt::Display;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use vecadd_device::Geometry;

#[derive(Debug)]
pub struct Function {
    inner: cust::function::Function<'static>,
    module: Arc<Module>,
    /// The most dynamic shared memory that a launch is known to be allowed.
    dynamic_bytes: AtomicUsize,
}

impl Function {
    /// The kernel of this name, if there is one.
    pub fn find(module: &Arc<Module>, name: &str) -> Result<Option<Self>> {
        use cust::function::Function as Borrowed;
        let find = || match call(|| module.0.get_function(name)) {
            Err(failure) if failure.code == NOT_FOUND => Ok(None),
            found => found.map(|function| {
                // SAFETY: it borrows the module, which the field `module` keeps alive as long as it lives.
                let inner =
                    unsafe { std::mem::transmute::<Borrowed<'_>, Borrowed<'static>>(function) };
                Some(Self { inner, module: Arc::clone(module), dynamic_bytes: 0.into() })
            }),
        };
        module.0.context.run("loading the kernels", find)
    }

    pub fn attribute(&self, attribute: FunctionAttribute) -> Result<usize> {
        let ask = || call(|| self.inner.get_attribute(attribute));
        Ok(self.module.0.context.run("asking about a kernel", ask)?.max(0) as usize)
    }

    /// Past the usual 48 KiB, a kernel must ask first. It asks for all that there is, so that threads cannot undo each
    /// other's request.
    #[cold]
    fn allow_dynamic(&self, bytes: usize) -> Result<()> {
        let (context, fixed) =
            (&self.module.0.context, self.attribute(FunctionAttribute::SharedMemorySizeBytes)?);
        let mut most = context.info.shared_memory_per_block;
        if fixed + bytes > most {
            most = context.info.limits.shared_bytes;
            if fixed + bytes > most {
                return Err(too_much_shared_memory(fixed + bytes, &context.info, most));
            }
            let (function, attribute) =
                (self.inner.to_raw().cast(), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
            // SAFETY: the function is alive, and the call takes no memory.
            let ask =
                || unsafe { raw!(cuFuncSetAttribute(function, attribute, (most - fixed) as i32)) };
            context.run("asking for more shared memory", ask)?;
        }
        self.dynamic_bytes.fetch_max(most - fixed, Ordering::Release);
        Ok(())
    }

    /// Queues the kernel. If `overlapped`, it may start before the one before it has ended.
    ///
    /// # Safety
    /// The arguments are those that the kernel takes, and meet its conditions until it has run.
    /// An overlapped kernel waits for the previous one before it touches memory.
    pub unsafe fn queue(
        &self,
        stream: &Stream,
        geometry: Geometry,
        arguments: &[*mut c_void],
        overlapped: bool,
    ) -> Result<()> {
        if geometry.shared_bytes > self.dynamic_bytes.load(Ordering::Acquire) {
            self.allow_dynamic(geometry.shared_bytes)?;
        }
        let tuple = <(u32, u32, u32)>::from;
        // SAFETY: the caller guarantees the arguments. This is cust's `launch!`, for a list of them.
        stream.context.run_launch(|| unsafe {
            if overlapped {
                return self.queue_overlapped(stream, geometry, arguments);
            }
            let (grid, block) = (tuple(geometry.grid), tuple(geometry.block));
            call(|| {
                stream.in_cust().launch(
                    &self.inner,
                    grid,
                    block,
                    geometry.shared_bytes as u32,
                    arguments,
                )
            })
        })
    }

    /// cust predates launch attributes.
    unsafe fn queue_overlapped(
        &self,
        stream: &Stream,
        geometry: Geometry,
        arguments: &[*mut c_void],
    ) -> CallResult<()> {
        let id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        let allowed = CUlaunchAttribute { id, value: [1, 0, 0, 0, 0, 0, 0, 0] };
        let mut config = CUlaunchConfig {
            gridDimX: geometry.grid,
            blockDimX: geometry.block,
            sharedMemBytes: geometry.shared_bytes as u32,
            hStream: stream.raw(),
            attrs: &allowed,
            numAttrs: 1,
        };
        let (config, function) = ((&raw mut config).cast(), self.inner.to_raw().cast());
        // SAFETY: the structs have the layout of `cuda.h`, and the caller guarantees the arguments.
        unsafe {
            raw!(cuLaunchKernelEx(
                config,
                function,
                arguments.as_ptr().cast_mut().cast(),
                ptr::null_mut()
            ))
        }
    }
}

pub fn too_much_shared_memory(bytes: usize, owner: &dyn Display, most: usize) -> Error {
    let message = format!(
        "a block's {bytes} bytes of shared memory are too much for {owner}, which allows {most}"
    );
    Error::new(ErrorKind::InvalidLaunch, message).note("give each block less of the data")
}
