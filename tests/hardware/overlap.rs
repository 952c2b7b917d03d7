//! Overlapped launches on a borrowed stream, before a kernel of other code that reads early.

use crate::guest::{on_stream, slowly};
use crate::open_default;
use crate::other_code::{TheirStream, enter_context};
use cust::module::Module;
use vecadd::Gpu;

crate::tests![a_kernel_that_reads_early_sees_all_but_our_last_launch];

/// It copies a word before its own wait, as kernels do that prefetch weights.
const READER: &str = "
    .version 7.8
    .target sm_90
    .address_size 64
    .visible .entry reader(.param .u64 from, .param .u64 to) {
        .reg .b64 source, target;
        .reg .b32 word;
        ld.param.u64 source, [from];
        ld.param.u64 target, [to];
        ld.volatile.global.u32 word, [source];
        griddepcontrol.wait;
        st.global.u32 [target], word;
        ret;
    }";
const PROGRAMMATIC_STREAM_SERIALIZATION: u64 = 6;

/// `CUlaunchConfig`.
#[repr(C)]
struct Config {
    grid_and_block: [u32; 6],
    shared_bytes: u32,
    stream: usize,
    attributes: *const [u64; 9],
    count: u32,
}

/// # Safety
/// Each address is that of a word, until the kernel has run.
unsafe fn read_early(module: &Module, stream: &TheirStream, from: u64, to: u64) {
    let overlapped = [PROGRAMMATIC_STREAM_SERIALIZATION, 1, 0, 0, 0, 0, 0, 0, 0];
    let config = Config {
        grid_and_block: [1; 6],
        shared_bytes: 0,
        stream: stream.raw().addr(),
        attributes: &overlapped,
        count: 1,
    };
    let (reader, list) = (module.get_function("reader").unwrap().to_raw(), [&from, &to]);
    // SAFETY: the list has the kernel's two parameters, which the caller guarantees.
    let code = unsafe { cuda!(cuLaunchKernelEx(&raw const config, reader, list.as_ptr(), 0usize)) };
    assert_eq!(code, 0);
}

fn a_kernel_that_reads_early_sees_all_but_our_last_launch() {
    const LEN: usize = 1 << 14;
    let (gpu, _context) = (open_default(), enter_context(0));
    let (theirs, module) = (TheirStream::new(), Module::from_ptx(READER, &[]).unwrap());
    let (handle, ones) = (on_stream(&gpu, theirs.raw()), gpu.upload(&[1u32; LEN]).unwrap());
    let (small, seen) = (gpu.upload(&[1f32; 9]).unwrap(), gpu.zeros::<u32>(1).unwrap());
    let mut floats = gpu.zeros::<f32>(9).unwrap();
    let mut queue_last = |kernel, gpu: &Gpu| match kernel {
        "add" => gpu.add_arrays_into(&small, &small, &mut floats),
        "strided add" => slowly(gpu).add_arrays_into(&small, &small, &mut floats),
        "scale" => gpu.scale_array_into(2.0, &small, &mut floats),
        _ => gpu.dot_arrays_into(&small, &small, floats.view_mut(..1)?),
    };
    let stale_reads = ["add", "strided add", "scale", "dot"].map(|kernel| {
        let mut total = gpu.zeros::<u32>(LEN).unwrap();
        let last_element = total.view(LEN - 1..).unwrap().device_ptr();
        let is_stale = |&round: &u32| {
            gpu.synchronize().unwrap();
            slowly(&handle).add_arrays_in_place(&mut total, &ones).unwrap();
            queue_last(kernel, &handle).unwrap();
            // SAFETY: both arrays outlive the wait that follows.
            unsafe { read_early(&module, &theirs, last_element, seen.device_ptr()) };
            theirs.synchronize();
            seen.download().unwrap() != [round]
        };
        (1..=200).filter(is_stale).count()
    });
    assert_eq!(stale_reads, [0; 4]);
}
