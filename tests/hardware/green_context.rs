//! A stream that may use only a part of the GPU's multiprocessors.

use crate::open_default;
use crate::other_code::enter_context;
use crate::scenarios::add_views_of_every_type;
use std::ffi::c_void;
use std::ptr::null_mut;

crate::tests![adds_on_a_stream_of_16_multiprocessors];

fn adds_on_a_stream_of_16_multiprocessors() {
    let (gpu, _context) = (open_default(), enter_context(0));
    let (mut all, mut part, mut groups) = ([0u64; 32], [0u64; 32], 1u32);
    let (mut description, mut green, mut stream) = (0usize, 0usize, null_mut::<c_void>());
    // SAFETY: each result has room, and the stream outlives the queue and its work.
    unsafe {
        let (all, part) = (all.as_mut_ptr(), part.as_mut_ptr());
        assert_eq!(cuda!(cuDeviceGetDevResource(0i32, all, 1u32)), 0);
        assert_eq!(
            cuda!(cuDevSmResourceSplitByCount(part, &raw mut groups, all, 0usize, 0u32, 16u32)),
            0
        );
        assert_eq!(cuda!(cuDevResourceGenerateDesc(&raw mut description, part, 1u32)), 0);
        assert_eq!(cuda!(cuGreenCtxCreate(&raw mut green, description, 0i32, 1u32)), 0);
        assert_eq!(cuda!(cuGreenCtxStreamCreate(&raw mut stream, green, 1u32, 0i32)), 0);
        add_views_of_every_type(&gpu.with_queue(&gpu.borrow_stream(stream).unwrap()).unwrap());
        assert_eq!([cuda!(cuStreamDestroy_v2(stream)), cuda!(cuGreenCtxDestroy(green))], [0; 2]);
    }
}
