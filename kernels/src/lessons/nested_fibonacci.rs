//! Fibonacci with a launch in place of each call: dynamic parallelism.
//!
//! cuda_std has no wrapper for it, so this declares the two functions that nvcc turns a
//! device-side `<<<>>>` into. They are in the toolkit's `libcudadevrt.a`, from CUDA 12 on.

use cuda_std::kernel;
use vecadd_device::Dim3;

/// Starts the child at once, with no order among its siblings.
const FIRE_AND_FORGET: usize = 4;
/// Starts the child when this kernel and all its other children have ended.
const TAIL_LAUNCH: usize = 3;

type NodeKernel = unsafe extern "C" fn(*mut u64, usize, u64);

extern "C" {
    fn __cudaCDP2GetParameterBufferV2(
        kernel: NodeKernel,
        grid: Dim3,
        block: Dim3,
        shared_bytes: u32,
    ) -> *mut [u64; 3];
    fn __cudaCDP2LaunchDeviceV2(parameters: *mut [u64; 3], stream: usize) -> u32;
}

/// `kernel<<<1, 1, 0, stream>>>(tree, node, n)`. A refusal faults, as its sum would be wrong.
unsafe fn launch(kernel: NodeKernel, stream: usize, tree: *mut u64, node: usize, n: u64) {
    let one = Dim3 { x: 1, y: 1, z: 1 };
    // SAFETY: the buffer has room for the kernel's three parameters, which the caller vouches for.
    unsafe {
        let parameters = __cudaCDP2GetParameterBufferV2(kernel, one, one, 0);
        assert!(!parameters.is_null());
        *parameters = [tree as u64, node as u64, n];
        assert!(__cudaCDP2LaunchDeviceV2(parameters, stream) == 0);
    }
}

/// Writes the `n`th number to `tree[node]`. A node's children are `2 * node` and the next.
#[kernel]
unsafe fn fibonacci_node(tree: *mut u64, node: usize, n: u64) {
    // SAFETY: the host gives a tree with `n` levels below this node, and each node has one writer.
    unsafe {
        if n < 2 {
            *tree.add(node) = n;
        } else {
            launch(fibonacci_node, FIRE_AND_FORGET, tree, 2 * node, n - 1);
            launch(fibonacci_node, FIRE_AND_FORGET, tree, 2 * node + 1, n - 2);
            // A parent cannot wait for its children, so reading their results here would race.
            launch(sum_children, TAIL_LAUNCH, tree, node, n);
        }
    }
}

#[kernel]
unsafe fn sum_children(tree: *mut u64, node: usize, _n: u64) {
    // SAFETY: both children are in the tree, and have ended.
    unsafe { *tree.add(node) = *tree.add(2 * node) + *tree.add(2 * node + 1) }
}
