//! A kernel that fails on the CPU harms nothing else, and its mistake with a warp or with shared memory is named.

use std::cell::Cell;
use std::hint::black_box;
use vecadd::{Cpu, Geometry, KernelOps, Result};
use vecadd_device::prelude::*;

thread_local! {
    static LIVE: Cell<i32> = const { Cell::new(0) };
    static KEPT: Cell<Option<Input<u8>>> = const { Cell::new(None) };
}

/// Counts itself in `LIVE`, and makes mistakes of its own when it is dropped.
struct Guard(Thread);

impl Guard {
    fn new(thread: Thread) -> Self {
        LIVE.set(LIVE.get() + 1);
        Self(thread)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // SAFETY: the CPU stops at a missed barrier, and at a read of what no thread has written.
        unsafe {
            self.0.sync_block();
            shared![u8; 1].get(0);
        }
        LIVE.set(LIVE.get() - 1);
    }
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}

#[inline(never)]
fn with_local_array<const BYTES: usize>() {
    black_box(&mut [0u8; BYTES]);
}

kernel! {
    /// Thread 5 makes the mistake of this number, while others wait with values to drop.
    unsafe fn fail_among_others(thread: Thread, number: u32, values: Input<u8>) {
        let _guard = Guard::new(thread);
        // SAFETY: the CPU stops at each mistake.
        unsafe {
            thread.sync_block();
            match number {
                _ if thread.index() != 5 => {}
                0 => _ = values.get(1),
                1 => _ = values.get_unchecked(1),
                2 => panic!("on purpose"),
                _ => _ = thread.ballot(true),
            }
            thread.sync_block();
        }
    }
}

kernel! {
    /// Reads the array that the launch before it was given.
    unsafe fn keep(_thread: Thread, values: Input<u8>) {
        KEPT.replace(Some(values)).map(|kept| kept.get(0));
    }
}

kernel! {
    unsafe fn use_stack(thread: Thread, number: u32) {
        match number {
            _ if thread.index() != 1 => {}
            0 => with_local_array::<{ 400 << 10 }>(),
            1 => with_local_array::<{ 600 << 10 }>(),
            2 => with_local_array::<{ 1 << 30 }>(),
            _ => _ = recurse(0),
        }
    }
}

kernel! {
    /// Makes the mistake of this number, in a block of 40.
    unsafe fn blunder(thread: Thread, number: u32) {
        let (tile, i) = (shared![u32; 1], thread.index());
        // SAFETY: the CPU stops at each mistake.
        unsafe {
            if i == 0 {
                tile.set(0, 0);
            }
            thread.sync_block();
            match number {
                0 if i != 34 => _ = thread.shuffle(i, 0),
                1 if i % 2 == 0 => _ = thread.shuffle_xor(i, 1),
                1 => _ = thread.shuffle_xor(i, 1),
                2 if i == 3 => thread.sync_block(),
                2 => _ = thread.warp_any(true),
                3 => _ = thread.shuffle_down(i, 1),
                4 => _ = tile.fetch_add(0, 1) + tile.get(0),
                5 => {
                    let passed = thread.shuffle(tile.get(0), 0);
                    if i == 0 {
                        tile.set(0, passed);
                    }
                }
                6 => _ = thread.dynamic_shared::<u64>(0, 1).fetch_max(0, 1),
                7 => _ = thread.dynamic_shared::<u32>(4, 2),
                8 => _ = thread.dynamic_shared::<u32>(2, 1),
                9 if i == 0 => thread.dynamic_shared::<u64>(0, 1).set(0, 1),
                9 => thread.dynamic_shared::<u8>(7, 1).set(0, 1),
                _ => {}
            }
        }
    }
}

#[track_caller]
fn assert_fault(launch: Result<()>, message: &str) {
    let said = crate::fault_of(launch);
    assert!(said.contains(message), "{said}");
}

#[test]
fn every_threads_destructors_run_when_one_fails() {
    let messages = [
        "5 of block 0 used index 1",
        "5 of block 0 used index 1",
        "on purpose",
        "and not at the vote",
    ];
    for (number, message) in (0..).zip(messages) {
        // SAFETY: the CPU stops at each mistake.
        assert_fault(
            unsafe { Cpu::new().launch(fail_among_others, Geometry::line(2, 40), (number, &[0])) },
            message,
        );
        assert_eq!((LIVE.get(), std::thread::panicking()), (0, false));
    }
}

#[test]
fn an_array_cannot_be_used_after_its_launch() {
    let values = [7];
    // SAFETY: it has no conditions.
    let launch = || unsafe { Cpu::new().launch(keep, Geometry::line(1, 1), &values) };
    launch().unwrap();
    assert_fault(launch(), "used an array that was kept from another launch");
    assert!(std::panic::catch_unwind(|| KEPT.get().unwrap().get(0)).is_err());
}

#[test]
fn a_full_stack_is_a_fault_each_time() {
    // SAFETY: it has no conditions.
    let launch = |number| unsafe { Cpu::new().launch(use_stack, Geometry::line(1, 2), (number,)) };
    for number in [1, 2, 3, 1] {
        assert_fault(launch(number), "thread 1 of block 0 needs over 512 KiB");
        launch(0).unwrap();
    }
}

#[test]
fn each_mistake_with_a_warp_or_with_shared_memory_is_named() {
    for (number, message) in (0..).zip([
        "thread 34 of block 0 ended without reaching the shuffle at tests/on_cpu/soundness.rs:",
        "thread 1 of block 0 waits at the shuffle at tests/on_cpu/soundness.rs:",
        "thread 3 of block 0 waits at the barrier at",
        "thread 39 of block 0 read from lane 8, which its warp lacks, at tests/on_cpu/soundness.rs:",
        "thread 1 of block 0 atomically changed element 0 of a shared array, which thread 0 read with no barrier",
        "thread 0 of block 0 wrote element 0 of a shared array, which thread 1 read with no barrier",
        "thread 0 of block 0 atomically changed element 0 of a shared array before any thread wrote it",
        "asked for 2 aligned u32 from byte 4 of dynamic shared memory, of which the launch gives 8 bytes",
        "asked for 1 aligned u32 from byte 2",
        "thread 1 of block 0 wrote element 0 of a shared array, which thread 0 wrote with no barrier",
    ]) {
        // SAFETY: the CPU stops at each mistake.
        assert_fault(unsafe { Cpu::new().launch(blunder, Geometry::line(1, 40).with_shared_bytes(8), (number,)) }, message);
    }
}
