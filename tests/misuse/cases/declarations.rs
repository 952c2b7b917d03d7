use vecadd_device::prelude::*;

#[derive(Clone, Copy, Plain)]
struct AnyLayout(u8, u32);

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct WithPointer(Pointer);

#[transform]
fn keeps_an_array(table: &'static [f32]) -> f32 {
    table[0]
}

#[transform]
fn writes_anywhere(all: &mut [f32]) {}

#[transform]
fn writes_nothing(x: f32) {}

#[transform]
fn lists_no_types<T: Math>(x: T) -> T {
    x
}

#[transform]
fn takes_too_many(a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: &[u8]) -> u8 {
    a
}

#[reduce]
fn combines_nothing(x: f32) -> f32 {
    x
}

#[reduce(|a, b| a + b)]
fn gives_nothing(x: &mut f32) {}

#[transform]
fn takes_a_row(x: f32, #[row] row: usize) -> f32 {
    x
}

kernel! {
    unsafe fn starts_early(_thread: Thread) {}
    may_overlap: true,
}

#[transform]
const unsafe fn trusts_its_caller(x: f32) -> f32 {
    x
}

#[derive(Clone, Copy, Plain)]
#[repr(C, packed(2))]
struct Squeezed(u8, u32);

// One word, since Rust's versions underline a longer type differently.
type Pointer = fn();

fn main() {}
