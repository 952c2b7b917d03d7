//! The pull of gravity on each body from all the others, in three ways.

use vecadd_device::prelude::*;

/// Is added to each squared distance, so that a body does not pull itself infinitely hard.
pub const SOFTENING: f32 = 1e-4;
/// Threads in a block of [`pull_in_tiles`].
pub const TILE: usize = 128;

/// Its alignment lets a GPU load it with one instruction.
#[derive(Clone, Copy, Debug, Plain)]
#[repr(C, align(16))]
pub struct Body {
    /// Where it is.
    pub place: [f32; 3],
    /// What it weighs.
    pub mass: f32,
}

fn towards(own: Body, other: Body) -> [f32; 3] {
    [other.place[0] - own.place[0], other.place[1] - own.place[1], other.place[2] - own.place[2]]
}

fn plus(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

fn exact_pull(own: Body, other: Body) -> [f32; 3] {
    let [x, y, z] = towards(own, other);
    let square = x * x + y * y + z * z + SOFTENING;
    let strength = other.mass / (square * square.sqrt());
    [x * strength, y * strength, z * strength]
}

/// A thread takes one body, and goes through all the others.
#[transform]
pub fn pull_of_all(own: Body, bodies: &[Body]) -> [f32; 3] {
    bodies.iter().fold([0.0; 3], |sum, &other| plus(sum, exact_pull(own, other)))
}

/// As a row for each body, with a column for each other one. That gives the GPU far more threads.
#[reduce(plus)]
pub fn pull(#[row] own: usize, #[column] other: usize, bodies: &[Body]) -> [f32; 3] {
    let (own, other) = (bodies[own], bodies[other]);
    let [x, y, z] = towards(own, other);
    let nearness = x.mul_add(x, y.mul_add(y, z.mul_add(z, SOFTENING))).rsqrt();
    let strength = other.mass * nearness * nearness * nearness;
    [x * strength, y * strength, z * strength]
}

kernel! {
    /// As [`pull_of_all`], through shared memory. There must be a thread for each body, in whole blocks of [`TILE`].
    pub unsafe fn pull_in_tiles(thread: Thread, bodies: Input<Body>, pulls: Output<[f32; 3]>) {
        let (tile, place) = (shared![Body; TILE], thread.thread_idx.x as usize);
        let (own, mut sum) = (bodies.get(thread.index()), [0.0; 3]);
        // SAFETY: each thread writes its own elements, and barriers part the writing of a tile from its reading.
        unsafe {
            for first in (0..bodies.len()).step_by(TILE) {
                tile.set(place, bodies.get(first + place));
                thread.sync_block();
                sum = (0..TILE).fold(sum, |sum, n| plus(sum, exact_pull(own, tile.get(n))));
                thread.sync_block();
            }
            pulls.set(thread.index(), sum);
        }
    }
}
