//! The driver's functions for captures and graphs.

use crate::api::{api, dispatch, put};
use crate::codes::*;
use crate::header::*;
use crate::result_cache::Launch;
use crate::state::{Capture, Object, Outcome, State, UserObject};
use vecadd_device::Geometry;

api! { state;
    cuStreamIsCapturing(stream: usize, out: *mut u32) => put(out, state.stream(stream)?.capture.is_some().into());
    cuStreamBeginCapture_v2(stream: usize, mode: u32) => put(&mut state.stream(stream)?.capture, Some(Capture::default()));
    cuStreamGetCaptureInfo_v2(stream: usize, status: *mut u32, id: usize, graph: *mut usize, dependencies: usize, count: usize) => {
        put(status, state.stream(stream)?.capture.is_some().into()).and(put(graph, stream))
    };
    cuUserObjectCreate(out: *mut usize, given: usize, destructor: usize, references: u32, flags: u32) => {
        if (references, flags) != (1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC) {
            return Err(INVALID_VALUE);
        }
        let destructor = std::mem::transmute::<usize, unsafe extern "C" fn(usize)>(destructor);
        state.current()?;
        put(out, state.create(Object::User(UserObject(destructor, given).into()))?)
    };
    cuGraphRetainUserObject(graph: usize, object: usize, references: u32, flags: u32) => {
        if (references, flags) == (1, CU_GRAPH_USER_OBJECT_MOVE) { state.give_to_graph(graph, object) } else { Err(INVALID_VALUE) }
    };
    cuStreamEndCapture(stream: usize, out: *mut usize) => put(out, state.end_capture(stream)?);

    // A node's handle is its place in its graph plus 1. Only a line of kernels is understood.
    cuGraphCreate(out: *mut usize, flags: u32) => put(out, state.create(Object::Nodes(Vec::new()))?);
    cuGraphAddKernelNode(out: *mut usize, graph: usize, earlier: *const usize, count: usize, given: *const CUDA_KERNEL_NODE_PARAMS_v1) => {
        let CUDA_KERNEL_NODE_PARAMS_v1 { func, gridDimX, blockDimX, sharedMemBytes, kernelParams, .. } = *given;
        let geometry = Geometry::new(gridDimX, blockDimX).with_shared_bytes(sharedMemBytes as usize);
        let launch = Launch::new(state, func, geometry, kernelParams as _, false)?;
        let nodes = nodes_of(state, graph)?;
        let follows_the_last = nodes.is_empty() || (0..count).any(|n| *earlier.add(n) == nodes.len());
        nodes.push((launch, follows_the_last));
        put(out, nodes.len())
    };
    cuGraphAddDependencies_v2(graph: usize, from: *const usize, to: *const usize, edge: *const CUgraphEdgeData, count: usize) => {
        let is_programmatic = ((*edge).from_port, (*edge).to_port, (*edge).r#type)
            == (CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 0, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC);
        let (launch, follows_the_last) = nodes_of(state, graph)?.get_mut(*to - 1).ok_or(INVALID_VALUE)?;
        *follows_the_last |= count == 1 && *from + 1 == *to && is_programmatic && launch.awaits_previous;
        Ok(())
    };
    cuGraphInstantiateWithFlags(out: *mut usize, graph: usize, flags: u64) => {
        let work = state.work_of(graph)?;
        put(out, state.create(Object::Graph(work))?)
    };
    cuGraphLaunch(graph: usize, stream: usize) => state.work_of(graph)?.into_iter().try_for_each(|work| state.queue(stream, work));
    cuGraphDestroy(graph: usize) => state.destroy(graph);
    cuGraphExecDestroy(graph: usize) => state.destroy(graph);
}

fn nodes_of(state: &mut State, graph: usize) -> Outcome<&mut Vec<(Launch, bool)>> {
    if let Object::Nodes(nodes) = state.object(graph)? { Ok(nodes) } else { Err(INVALID_HANDLE) }
}
