//! Closures, function pointers, trait objects, recursion, references and drops.

use crate::bits::digest;
use crate::opaque;
use core::cell::{Cell, RefCell};

trait Scale {
    fn scale(&self, value: i32) -> i32;

    fn twice(&self, value: i32) -> (i32, u8) {
        (self.scale(self.scale(value)), 2)
    }
}

impl Scale for i16 {
    fn scale(&self, value: i32) -> i32 {
        value.wrapping_mul(i32::from(*self))
    }
}

impl Scale for [u8; 4] {
    fn scale(&self, value: i32) -> i32 {
        value ^ i32::from_be_bytes(*self)
    }
}

static STEPS: [fn(i8) -> i8; 3] = [i8::wrapping_neg, i8::reverse_bits, |x| x >> 2];
static SCALES: [&(dyn Scale + Sync); 2] = [&-3i16, &[1u8, 2, 3, 4]];

struct Logged<'a>(&'a Cell<u64>, u64);

impl Drop for Logged<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() * 10 + self.1);
    }
}

fn ways(steps: u32) -> u32 {
    if steps < 2 {
        1
    } else {
        ways(steps - 1) + ways(steps - 2)
    }
}

#[inline(never)]
fn many(a: i8, b: u8, c: i16, d: bool, e: f32, f: i128, g: [u8; 3]) -> (i16, f32) {
    (i16::from(a) ^ i16::from(b) ^ c ^ (f >> 70) as i16 ^ i16::from(g[2]), if d { e } else { 1.0 })
}

#[inline(never)]
extern "C" fn by_c_convention(a: i8, b: u16, c: f64) -> i8 {
    a.wrapping_sub(b as i8) ^ c as i8
}

cases! { calls |v, _thread|
    a_closure_that_counts: {
        let mut total = v.i16[0];
        let mut add = |amount: i16| {
            total = total.saturating_add(amount);
            total
        };
        (add(v.i16[1]), opaque(&mut add)(v.i16[2]))
    };
    a_closure_that_owns: {
        let (bytes, scale) = (v.u8, v.f32[0]);
        opaque(move |place: usize| f32::from(bytes[place]) * scale)(v.up_to(0, 3))
    };
    closures_as_objects: {
        let (offset, scale) = (v.u32[0], v.u64[1]);
        let both: [&dyn Fn(u32) -> u64; 2] = [&|x| u64::from(x ^ offset), &|x| scale.wrapping_mul(x.into())];
        opaque(both)[v.up_to(0, 1)](v.u32[1])
    };
    function_pointers: STEPS[v.up_to(0, 2)](v.i8[1]);
    wide_function_pointers: opaque([u128::wrapping_mul, u128::wrapping_sub])[v.up_to(0, 1)](v.u128[0], v.u128[1]);
    trait_objects: opaque([&v.i16[0] as &dyn Scale, &v.u8])[v.up_to(0, 1)].twice(v.i32[1]);
    static_trait_objects: SCALES[v.up_to(0, 1)].twice(v.i32[1]);
    size_of_an_object: core::mem::size_of_val(opaque([&v.i16[0] as &dyn Scale, &v.u8])[v.up_to(0, 1)]);
    recursion: ways(v.up_to(0, 9) as u32);
    many_arguments: opaque(many as fn(_, _, _, _, _, _, _) -> _)(v.i8[0], v.u8[1], v.i16[0], v.i8[1] < 0, v.f32[0], v.i128[0], [1, 2, v.u8[2]]);
    c_convention: by_c_convention(v.i8[0], v.u16[1], v.f64[2]);
    either_local: {
        let (mut left, mut right) = (v.u32[0], v.u32[1]);
        *(if v.i8[0] < 0 { &mut left } else { &mut right }) ^= 0xff;
        (left, right)
    };
    a_local_or_an_input: {
        let local = v.i64.map(i64::swap_bytes);
        [&local, &v.i64][v.up_to(0, 1)][v.up_to(1, 3)]
    };
    cells_that_alias: {
        let cells = v.u16.map(Cell::new);
        let (first, second) = opaque((&cells[v.up_to(0, 3)], &cells[v.up_to(1, 3)]));
        first.set(1);
        second.set(second.get().wrapping_add(5));
        (first.get(), cells.map(Cell::into_inner))
    };
    borrows_counted: {
        let cell = RefCell::new(v.u8[0]);
        let _held = (v.i8[0] < 0).then(|| cell.borrow());
        let got = opaque(&cell).try_borrow_mut().ok().map(|value| *value);
        got
    };
    order_of_drops: {
        let log = Cell::new(0);
        {
            let (first, _second) = (Logged(&log, 1), Logged(&log, 2));
            let _maybe = (v.i8[1] < 0).then(|| [Logged(&log, 3), Logged(&log, 4)]);
            if v.i8[0] < 0 {
                drop(opaque(first));
            }
        }
        log.get()
    };
    nested_loops: {
        let mut seen = 0u32;
        'rows: for row in 0..v.up_to(0, 9) as u32 {
            for column in (0..v.up_to(1, 20) as u32).rev().step_by(3) {
                match (row ^ column ^ v.u32[2]) % 11 {
                    0 => continue 'rows,
                    1 => break 'rows,
                    other => seen = seen.wrapping_mul(31) ^ other,
                }
            }
        }
        seen
    };
    adapters: digest(v.i16.iter().zip(v.u8.iter().rev()).flat_map(|(&a, &b)| [a, b.into()]).filter(|n| n % 3 != 0).take(v.up_to(0, 8)));
    closed_sums: ((0..u64::from(v.u8[0])).sum::<u64>(), (1..=v.u8[1]).map(|n| u32::from(n).pow(3)).sum::<u32>());
}
