//! A CUDA graph of launches that run one after another.
//!
//! It is built node by node. A capture would fail any other code that waits for the whole GPU meanwhile.

use super::context::{Context, Owned};
use super::header::*;
use super::kernel::Call;
use super::result::{CallResult, raw};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

/// The first CUDA whose graphs can hold an overlapped launch.
pub const OVERLAPS_IN_GRAPHS: (u32, u32) = (12, 3);

#[derive(Debug)]
pub struct Chain(Owned<Executable>);

#[derive(Debug)]
struct Executable(usize);

impl Drop for Executable {
    fn drop(&mut self) {
        // SAFETY: it is destroyed once. The driver keeps what its queued launches need.
        let _ = unsafe { raw!(cuGraphExecDestroy(self.0 as *mut c_void)) };
    }
}

impl Chain {
    /// The driver copies the arguments. Each kernel must have been launched before, with this much shared memory.
    pub fn of<'a>(
        context: &Arc<Context>,
        calls: impl Iterator<Item = Call<'a>>,
    ) -> CallResult<Self> {
        let create = || {
            let (mut graph, mut executable) = (null_mut::<c_void>(), 0usize);
            // SAFETY: each result has room. The graph is live until it is destroyed, which its executable outlives.
            unsafe {
                raw!(cuGraphCreate((&raw mut graph).cast(), 0))?;
                let made = add_nodes(graph, calls, context.cuda_version >= OVERLAPS_IN_GRAPHS)
                    .and_then(|()| {
                        raw!(cuGraphInstantiateWithFlags((&raw mut executable).cast(), graph, 0))
                    });
                let _ = raw!(cuGraphDestroy(graph));
                made.map(|()| Executable(executable))
            }
        };
        Owned::create(context, create).map(Self)
    }

    /// # Safety
    /// Each of its launches meets its kernel's conditions, as if it were queued now.
    pub unsafe fn queue(&self, stream: &cust::stream::Stream) -> CallResult<()> {
        let (executable, stream) = (self.0.0 as *mut c_void, stream.as_inner().cast());
        // SAFETY: both handles are live, and the caller guarantees the launches.
        self.0.context.enter(|| unsafe { raw!(cuGraphLaunch(executable, stream)) })
    }
}

/// # Safety
/// The graph is live, and the kernels' context is current.
unsafe fn add_nodes<'a>(
    graph: *mut c_void,
    calls: impl Iterator<Item = Call<'a>>,
    can_overlap: bool,
) -> CallResult<()> {
    let mut overlap = CUgraphEdgeData {
        from_port: CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
        r#type: CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC,
        ..Default::default()
    };
    let mut last = null_mut::<c_void>();
    for Call { function, geometry, arguments, is_overlapped } in calls {
        let mut node = null_mut::<c_void>();
        let (is_first, is_overlapped) = (last.is_null(), is_overlapped && can_overlap);
        let (from, to) = ((&raw mut last).cast(), (&raw mut node).cast());
        // SAFETY: the structs have the layout of `cuda.h`, and the list has the kernel's arguments.
        arguments.with_list(|list| unsafe {
            let mut launch = CUDA_KERNEL_NODE_PARAMS_v1 {
                func: function.raw(),
                gridDimX: geometry.grid,
                blockDimX: geometry.block,
                sharedMemBytes: geometry.shared_bytes as u32,
                kernelParams: list.as_ptr().cast_mut().cast(),
                extra: null_mut(),
            };
            let awaited = usize::from(!is_first && !is_overlapped);
            raw!(cuGraphAddKernelNode(to, graph, from, awaited, (&raw mut launch).cast()))?;
            match !is_first && is_overlapped {
                true => {
                    raw!(cuGraphAddDependencies_v2(graph, from, to, (&raw mut overlap).cast(), 1))
                }
                false => Ok(()),
            }
        })?;
        last = node;
    }
    Ok(())
}
