//! What small steps ask of the driver, in `repeat` and for an awaited value, and what happens if that fails.

use crate::fake::Fake;
use crate::guest::on_stream;
use crate::guide::with_guide;
use crate::loops::{BODIES, TURNS, outcome};
use crate::other_code::{TheirStream, enter_context};
use serde_json::json;
use vecadd::{Backend, Cpu, ErrorKind, open_gpu};

fn single_launches(fake: &Fake) -> usize {
    (fake.calls("cuLaunchKernel") + fake.calls("cuLaunchKernelEx")) as usize
}

#[test]
fn launches_go_in_graphs_while_they_repeat() {
    for (name, repeats, body) in BODIES {
        let fake = Fake::new(json!({}));
        outcome(Backend::Gpu(with_guide(&open_gpu(0).unwrap())), body);
        assert_eq!(fake.calls("cuGraphLaunch") > 7, repeats, "{name}");
        assert!(fake.calls("cuGraphInstantiateWithFlags") <= 2 * u64::from(repeats), "{name}");
    }
}

#[test]
fn launches_overlap_in_a_graph_only_where_they_can() {
    for (config, edges) in [
        (json!({}), 15),
        (json!({ "version": 12020 }), 0),
        (json!({ "gpus": [{ "capability": 86 }] }), 0),
    ] {
        let fake = Fake::new(config);
        outcome(Backend::Gpu(open_gpu(0).unwrap()), BODIES[0].2);
        assert_eq!(
            (fake.calls("cuGraphAddDependencies_v2"), fake.calls("cuGraphLaunch")),
            (edges, 16)
        );
        assert_eq!(single_launches(&fake), TURNS - 16 * 16);
    }
}

#[test]
fn a_loop_is_plain_on_a_borrowed_stream_and_where_graphs_fail() {
    let expected = outcome(Backend::Cpu(Cpu::new()), BODIES[0].2);
    for call in
        ["cuGraphCreate", "cuGraphAddKernelNode", "cuGraphInstantiateWithFlags", "cuGraphLaunch"]
    {
        let fake = Fake::new(json!({ "fail": [{ "call": call, "code": 2 }] }));
        assert!(outcome(Backend::Gpu(open_gpu(0).unwrap()), BODIES[0].2) == expected);
        assert_eq!(single_launches(&fake), TURNS);
    }
    let fake = Fake::new(json!({}));
    let (gpu, _context) = (open_gpu(0).unwrap(), enter_context(0));
    let theirs = TheirStream::new();
    assert!(outcome(Backend::Gpu(on_stream(&gpu, theirs.raw())), BODIES[0].2) == expected);
    assert_eq!(single_launches(&fake), TURNS);
}

#[test]
fn a_held_launch_that_fails_is_reported() {
    for downloads_at in [35, 99] {
        let _fake = Fake::new(
            json!({ "fail": [{ "call": "cuLaunchKernelEx", "after": 33, "code": 999 }] }),
        );
        let gpu = open_gpu(0).unwrap();
        let (mut count, one) = (gpu.zeros::<u32>(1).unwrap(), gpu.upload(&[1]).unwrap());
        let looped = gpu.repeat(40, |turn| {
            assert!(turn != downloads_at || count.download().is_err());
            gpu.add_arrays_in_place(&mut count, &one)
        });
        assert_eq!(looped.unwrap_err().kind(), ErrorKind::Driver);
    }
}

#[test]
fn a_value_is_awaited_where_nothing_can_be_pinned() {
    let _fake = Fake::new(json!({ "fail": [{ "call": "cuMemAllocHost_v2", "code": 2 }] }));
    let gpu = open_gpu(0).unwrap();
    let halves = gpu.upload(&[0.5f64; 9000]).unwrap();
    assert_eq!(gpu.dot_arrays(&halves, &halves).unwrap(), 2250.0);
}

#[test]
fn an_awaited_value_takes_one_launch_and_no_copy_and_a_fault_is_noticed() {
    let fake = Fake::new(json!({}));
    let gpu = open_gpu(0).unwrap();
    let ones = gpu.upload(&vec![1f32; 200_000]).unwrap();
    assert_eq!(gpu.dot_arrays(&ones, &ones).unwrap(), 200_000.0);
    assert_eq!((single_launches(&fake), fake.calls("cuMemcpyDtoHAsync_v2")), (1, 0));
    fake.configure(json!({ "gpus": [{ "dies_at": ["reduce_f32_dot", 1] }] }));
    assert_eq!(gpu.dot_arrays(&ones, &ones).unwrap_err().kind(), ErrorKind::KernelFault);
}
