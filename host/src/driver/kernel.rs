//! One loaded kernel, and its launch.

use super::codes::NOT_FOUND;
use super::header::*;
use super::module::Module;
use super::result::{CallResult, call, raw};
use crate::error::{Error, ErrorKind, Result};
use cust::function::FunctionAttribute;
use std::ffi::c_void;
use std::fmt::Display;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use vecadd_device::{Geometry, MOST_ARGUMENTS};

#[derive(Debug)]
pub struct Function {
    inner: cust::function::Function<'static>,
    module: Arc<Module>,
    /// The most dynamic shared memory that a launch is known to be allowed.
    dynamic_bytes: AtomicUsize,
}

impl Function {
    /// The kernel of this name, if there is one.
    pub fn find(module: &Arc<Module>, name: &str) -> Result<Option<Arc<Self>>> {
        use cust::function::Function as Borrowed;
        let find = || match call(|| module.0.get_function(name)) {
            Err(failure) if failure.code == NOT_FOUND => Ok(None),
            found => found.map(|function| {
                // SAFETY: it borrows the module, which the field `module` keeps alive as long as it lives.
                let inner =
                    unsafe { std::mem::transmute::<Borrowed<'_>, Borrowed<'static>>(function) };
                Some(Arc::new(Self { inner, module: Arc::clone(module), dynamic_bytes: 0.into() }))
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
                (self.raw(), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
            // SAFETY: the function is alive, and the call takes no memory.
            let ask =
                || unsafe { raw!(cuFuncSetAttribute(function, attribute, (most - fixed) as i32)) };
            context.run("asking for more shared memory", ask)?;
        }
        self.dynamic_bytes.fetch_max(most - fixed, Ordering::Release);
        Ok(())
    }

    pub(super) fn raw(&self) -> *mut c_void {
        self.inner.to_raw().cast()
    }
}

/// A kernel's arguments, each of which starts on a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Words<'a> {
    pub all: &'a [u64],
    pub starts: &'a [u8],
}

impl Words<'_> {
    /// Lends them as the driver takes them: a list of pointers.
    #[inline]
    pub fn with_list<R>(self, launch: impl FnOnce(&[*mut c_void]) -> R) -> R {
        let mut list = [ptr::null_mut(); MOST_ARGUMENTS];
        for (pointer, &start) in list.iter_mut().zip(self.starts) {
            *pointer = self.all[start.into()..].as_ptr().cast_mut().cast();
        }
        launch(&list[..self.starts.len()])
    }
}

/// All that the driver is told of one launch.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub function: &'a Arc<Function>,
    pub geometry: Geometry,
    pub arguments: Words<'a>,
    /// Whether it may start before the kernel before it has ended.
    pub is_overlapped: bool,
}

impl PartialEq for Call<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.function, other.function)
            && (self.arguments, self.geometry, self.is_overlapped)
                == (other.arguments, other.geometry, other.is_overlapped)
    }
}

impl Call<'_> {
    /// # Safety
    /// The arguments are those that the kernel takes, and meet its conditions until it has run.
    /// An overlapped kernel waits for the previous one before it touches memory.
    pub(super) unsafe fn queue(self, stream: &cust::stream::Stream) -> Result<()> {
        let Self { function, geometry, .. } = self;
        if geometry.shared_bytes > function.dynamic_bytes.load(Ordering::Acquire) {
            function.allow_dynamic(geometry.shared_bytes)?;
        }
        let [grid, block] = [geometry.grid, geometry.block].map(<(u32, u32, u32)>::from);
        // SAFETY: the caller guarantees the arguments. This is cust's `launch!`, for a list of them.
        let launch = |list: &[_]| unsafe {
            match self.is_overlapped {
                true => self.queue_overlapped(stream, list),
                false => call(|| {
                    stream.launch(&function.inner, grid, block, geometry.shared_bytes as u32, list)
                }),
            }
        };
        function.module.0.context.run_launch(|| self.arguments.with_list(launch))
    }

    /// cust predates launch attributes.
    unsafe fn queue_overlapped(
        self,
        stream: &cust::stream::Stream,
        list: &[*mut c_void],
    ) -> CallResult<()> {
        let id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        let allowed = CUlaunchAttribute { id, value: [1, 0, 0, 0, 0, 0, 0, 0] };
        let mut config = CUlaunchConfig {
            gridDimX: self.geometry.grid,
            blockDimX: self.geometry.block,
            sharedMemBytes: self.geometry.shared_bytes as u32,
            hStream: stream.as_inner().cast(),
            attrs: &allowed,
            numAttrs: 1,
        };
        let (config, list) = ((&raw mut config).cast(), list.as_ptr().cast_mut().cast());
        // SAFETY: the structs have the layout of `cuda.h`, and the caller guarantees the arguments.
        unsafe { raw!(cuLaunchKernelEx(config, self.function.raw(), list, ptr::null_mut())) }
    }
}

pub fn too_much_shared_memory(bytes: usize, owner: &dyn Display, most: usize) -> Error {
    let message = format!(
        "a block's {bytes} bytes of shared memory are too much for {owner}, which allows {most}"
    );
    Error::new(ErrorKind::InvalidLaunch, message).note("give each block less of the data")
}
