//! Which way launches walk, and what each family of card is given. The fake's L2 has 256 KiB.

use crate::fake::Fake;
use crate::guest::on_stream;
use crate::other_code::{TheirStream, enter_context};
use serde_json::json;
use vecadd::open_gpu;
use vecadd_host::probe::always_forwards;

#[test]
fn only_a_large_launch_that_shares_an_array_with_the_last_turns_round() {
    let fake = Fake::new(json!({}));
    let gpu = open_gpu(0).unwrap();
    let [step, mut total] = [0; 2].map(|_| gpu.zeros::<u8>(1 << 20).unwrap());
    let mut turns = |gpu: &vecadd::Gpu, starts: [usize; 4], len: usize| {
        let before = fake.report()["launches_backwards"].as_u64().unwrap();
        for at in starts.map(|start| start..start + len) {
            gpu.add_arrays_in_place(total.view_mut(at.clone()).unwrap(), step.view(at).unwrap())
                .unwrap();
        }
        fake.report()["launches_backwards"].as_u64().unwrap() - before
    };
    let len = 1 << 18;
    assert_eq!(turns(&gpu, [0, 1, 2, 3].map(|window| window * len), len), 0);
    assert_eq!(turns(&gpu, [0; 4], 1000), 0);
    assert_eq!(turns(&always_forwards(&gpu), [0; 4], len), 0);
    assert_eq!(turns(&gpu, [0; 4], len), 2);
    assert_eq!(turns(&gpu, [1, 2, 3, 4], len), 2);
}

#[test]
fn each_family_gets_its_own_launch() {
    for (capability, of_one_input, starts_next) in
        [(75, "tuned", 0), (86, "tuned", 0), (90, "paired", 1), (100, "paired", 0)]
    {
        let fake = Fake::new(json!({ "gpus": [{ "capability": capability }] }));
        let gpu = open_gpu(0).unwrap();
        let mut array = gpu.upload(&vec![1.5f32; 70_001]).unwrap();
        gpu.scale_array_in_place(2.0, &mut array).unwrap();
        assert!(gpu.add_arrays(&array, &array).unwrap().download().unwrap() == vec![6.0; 70_001]);
        let report = fake.report();
        assert_eq!(report["launches"][format!("{of_one_input}_f32_scale")], 1, "{capability}");
        assert_eq!(report["launches_starting_the_next"], starts_next, "{capability}");
    }
}

#[test]
fn on_a_borrowed_stream_the_next_launch_starts_only_after_the_wait() {
    let fake = Fake::new(json!({}));
    let (gpu, _context) = (open_gpu(0).unwrap(), enter_context(0));
    let (theirs, ones) = (TheirStream::new(), gpu.upload(&[1u8; 9]).unwrap());
    on_stream(&gpu, theirs.raw()).add_arrays(&ones, &ones).unwrap();
    let report = fake.report();
    assert_eq!(report["launches_starting_the_next"], 0);
    assert_eq!(report["launches_starting_the_next_after_the_wait"], 1);
}
