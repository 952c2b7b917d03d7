//! General kernels on the CPU: barriers, shared memory, and the messages for their mistakes.

use crate::fault_of;
use vecadd::{Cpu, ErrorKind, Geometry, KernelOps};
use vecadd_device::prelude::*;
use vecadd_kernels::lessons::mistakes::{
    add_unguarded, reverse_returning_early, shift_with_no_barrier,
};

kernel! {
    /// Each block of up to 1,024 threads turns its values into their running sums.
    unsafe fn running_sums<T: Math>(thread: Thread, values: Output<T>) {
        let (tile, size) = (shared![T; 1024], thread.block_dim);
        let threads = (size.x * size.y * size.z) as usize;
        let (i, place) = (thread.index(), thread.index() % threads);
        // SAFETY: all threads reach each barrier, and one lies between every read and write.
        unsafe {
            let mut sum = values.get(i);
            for distance in (0..10).map(|power| 1 << power) {
                tile.set(place, sum);
                thread.sync_block();
                if place >= distance {
                    sum += tile.get(place - distance);
                }
                thread.sync_block();
            }
            values.set(i, sum);
        }
    }
    types: [f32, f64],
}

kernel! {
    /// Makes the mistake of this number.
    unsafe fn blunder(thread: Thread, number: u32) {
        let (tile, place, block) = (shared![u8; 8], thread.thread_idx.x as usize, thread.block_idx.x);
        // SAFETY: the CPU stops at each mistake.
        unsafe {
            match number {
                0 if place == 3 => thread.sync_block(),
                0 => thread.sync_block(),
                1 => (0..=place.min(1)).for_each(|_| thread.sync_block()),
                2 if thread.index() == 21 => tile.set(8, 0),
                3 if block == 0 => tile.set(place, 1),
                3 => _ = tile.get(place),
                4 => tile.set(0, 1),
                5 => {
                    tile.set(place, 1);
                    thread.sync_block();
                    tile.set(place, tile.get((place + 1) % 4));
                }
                6 => _ = shared![f32; 12_287].len(),
                7 => {
                    thread.sync_block();
                    assert!(thread.index() != 6, "six is {}", "wrong");
                    thread.sync_block();
                }
                _ => {}
            }
        }
    }
}

#[test]
fn barriers_and_shared_memory_work_in_any_shape_of_block() {
    for (grid, block) in [([3, 1, 1], [1024, 1, 1]), ([2, 3, 2], [5, 3, 2]), ([4, 1, 1], [1, 1, 1])]
    {
        let (geometry, each) = (Geometry::new(grid, block), block.iter().product::<u32>() as usize);
        let mut values = vec![1f64; geometry.threads() as usize];
        // SAFETY: there is an element for each thread.
        unsafe { Cpu::new().launch(running_sums, geometry, (&mut values,)) }.unwrap();
        assert!(values.iter().enumerate().all(|(i, &sum)| sum == (i % each + 1) as f64));
    }
}

#[test]
fn each_mistake_names_the_block_the_thread_and_the_line() {
    let line = "tests/on_cpu/launch.rs:";
    for (number, message) in [
        format!("thread 3 of block 0 waits at the barrier at {line}"),
        format!("thread 0 of block 0 ended without reaching the barrier at {line}"),
        format!("thread 1 of block 5 used index 8, which is outside an array of 8, at {line}"),
        format!("thread 0 of block 1 read element 0 of a shared array before any thread wrote it, at {line}"),
        "thread 1 of block 0 wrote element 0 of a shared array, which thread 0 wrote with no barrier".into(),
        "thread 1 of block 0 wrote element 1 of a shared array, which thread 0 read with no barrier".into(),
        "thread 0 of block 0 needs 49156 bytes of shared memory, and CUDA allows 49152".into(),
        "thread 2 of block 1 panicked: six is wrong".into(),
    ]
    .into_iter()
    .enumerate()
    {
        // SAFETY: the CPU stops at each mistake.
        let said = fault_of(unsafe { Cpu::new().launch(blunder, Geometry::line(6, 4), (number as u32,)) });
        assert!(said.starts_with(&format!("in the kernel blunder, {message}")), "{said}");
    }
}

#[test]
fn a_place_has_as_many_numbers_as_the_launch_has_dimensions() {
    let geometry = Geometry::new([1, 2, 1], [4, 2, 2]);
    // SAFETY: the CPU stops at the mistake.
    let said = fault_of(unsafe { Cpu::new().launch(blunder, geometry, (2,)) });
    assert!(said.contains("thread (1, 1, 0) of block (0, 1) used index 8"), "{said}");
}

#[test]
fn the_classic_mistakes_are_caught() {
    let (cpu, geometry, mut out) = (Cpu::new(), Geometry::covering(1000, 256), [0.0; 1000]);
    // SAFETY: the CPU stops at each mistake.
    let launches = unsafe {
        [
            cpu.launch(add_unguarded, geometry, (&[1.0; 1000], &[2.0; 1000], &mut out)),
            cpu.launch(reverse_returning_early, geometry, (&mut out,)),
            cpu.launch(shift_with_no_barrier, geometry, (&mut out,)),
        ]
    };
    for (launch, message) in launches.into_iter().zip([
        "thread 232 of block 3 used index 1000, which is outside an array of 1000, at kernels/src/lessons/mistakes.rs:",
        "thread 232 of block 3 ended without reaching the barrier",
        "thread 1 of block 0 read element 0 of a shared array, which thread 0 wrote with no barrier",
    ]) {
        let said = fault_of(launch);
        assert!(said.contains(message), "{said}");
    }
}

#[test]
fn no_elements_are_no_work_and_a_launch_that_no_gpu_takes_is_refused() {
    let launch = |geometry| {
        // SAFETY: no thread runs.
        unsafe { Cpu::new().launch(blunder, geometry, (4,)) }.map_err(|error| error.kind())
    };
    assert_eq!(launch(Geometry::covering(0, 256)), Ok(()));
    for geometry in [
        Geometry::covering(0, 1025),
        Geometry::covering(9, 0),
        Geometry::covering(usize::MAX, 2),
        Geometry::new([1, 0, 1], [4, 1, 1]),
        Geometry::new([1; 3], [1, 1, 65]),
    ] {
        assert_eq!(launch(geometry), Err(ErrorKind::InvalidLaunch), "{geometry:?}");
    }
}

kernel! {
    /// There must be one block of two threads.
    unsafe fn hand_over(thread: Thread, flag: Output<u32>) {
        let tile = shared![u32; 1];
        // SAFETY: the second thread reads the tile only once it has seen the flag.
        unsafe {
            if thread.index() == 0 {
                tile.set(0, 7);
                flag.store_release(0, 1);
            } else if flag.load_acquire(0) == 1 {
                flag.store_release(0, tile.get(0));
            }
        }
    }
}

#[test]
fn a_release_hands_shared_memory_over_with_no_race() {
    let mut flag = [0];
    // SAFETY: it is one block of two threads.
    unsafe { Cpu::new().launch(hand_over, Geometry::line(1, 2), (&mut flag,)) }.unwrap();
    assert_eq!(flag, [7]);
}
