//! Other CUDA code in the same process: it calls the driver itself, and knows nothing of vecadd.

use libloading::Library;
use std::ffi::c_void;
use std::sync::LazyLock;

pub const NOT_READY: u32 = 600;

pub static DRIVER: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: the library of this name is the driver, or the fake that stands in for it.
    unsafe { vecadd_platform::library::load(vecadd_platform::library::DRIVER) }.unwrap()
});

/// `cuda!(function(arguments))` calls the driver and gives its code. It is `unsafe`.
macro_rules! cuda {
    ($name:ident($($argument:expr),*)) => {
        crate::other_code::DRIVER
            .get::<unsafe extern "C" fn($(cuda!(@infer $argument)),*) -> u32>(stringify!($name).as_bytes())
            .unwrap()($($argument),*)
    };
    (@infer $argument:expr) => { _ };
}

/// Makes a GPU's primary context current on this thread, for as long as the result lives.
pub fn enter_context(ordinal: usize) -> cust::context::Context {
    cust::context::Context::new(cust::device::Device::get_device(ordinal as u32).unwrap()).unwrap()
}

/// A stream of the current context that does not wait for the default one, as PyTorch's are.
pub struct TheirStream(usize);

impl TheirStream {
    pub fn new() -> Self {
        let mut handle = 0usize;
        // SAFETY: `handle` has room for a stream's.
        assert_eq!(unsafe { cuda!(cuStreamCreateWithPriority(&raw mut handle, 1u32, 0i32)) }, 0);
        Self(handle)
    }

    pub fn raw(&self) -> *mut c_void {
        self.0 as *mut c_void
    }

    pub fn synchronize(&self) {
        // SAFETY: the stream is live.
        assert_eq!(unsafe { cuda!(cuStreamSynchronize(self.0)) }, 0);
    }

    /// Captures what `work` queues here, in the mode that PyTorch uses, which binds all threads.
    pub fn capture(&self, work: impl FnOnce()) -> Graph {
        let (mut graph, mut runnable) = (0usize, 0usize);
        // SAFETY: the stream is live, and each result has room.
        unsafe {
            assert_eq!(cuda!(cuStreamBeginCapture_v2(self.0, 0u32)), 0);
            work();
            assert_eq!(
                cuda!(cuStreamEndCapture(self.0, &raw mut graph)),
                0,
                "the capture was ruined"
            );
            assert_eq!(cuda!(cuGraphInstantiateWithFlags(&raw mut runnable, graph, 0u64)), 0);
            assert_eq!(cuda!(cuGraphDestroy(graph)), 0);
        }
        Graph(runnable)
    }

    /// The graph's memory and kernels must stay alive until it has run.
    pub fn launch(&self, graph: &Graph) {
        // SAFETY: both handles are live.
        assert_eq!(unsafe { cuda!(cuGraphLaunch(graph.0, self.0)) }, 0);
    }
}

impl Drop for TheirStream {
    fn drop(&mut self) {
        // SAFETY: the stream is live, and is destroyed once.
        unsafe { cuda!(cuStreamDestroy_v2(self.0)) };
    }
}

pub struct Graph(usize);

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: the graph is live, and is destroyed once.
        unsafe { cuda!(cuGraphExecDestroy(self.0)) };
    }
}

/// Whether a stream, or with null the default one, has work that has not ended.
pub fn is_busy(stream: *mut c_void) -> bool {
    // SAFETY: the tests pass live streams.
    unsafe { cuda!(cuStreamQuery(stream)) == NOT_READY }
}
