//! Statics and constants, and references to them.

use crate::bits::digest;
use crate::opaque;

static LOW: [u32; 4] = [1, 2, 3, 4];
static HIGH: [u32; 4] = [50, 60, 70, 80];
static ONE: u64 = 0x0123_4567_89ab_cdef;
static ROWS: [&[u32]; 3] = [&LOW, &HIGH, &[9, 8]];
static INSIDE: &u32 = &HIGH[2];
static WORDS: [&str; 3] = ["one", "", "thrée"];
static MAYBE: [Option<&u64>; 2] = [None, Some(&ONE)];
static PADDED: [(u8, u64, i16); 2] = [(1, 2, -3), (4, 5, -6)];
static WIDE: [(u8, u128); 2] = [(1, u128::MAX - 9), (2, 1 << 100)];
static FLOATS: [f64; 3] = [-0.0, 1e-310, f64::INFINITY];
static NOTHING: [u64; 0] = [];
static CHAIN: Link = Link { value: 3, next: Some(&Link { value: 11, next: None }) };
static SHAPES: [Shape; 3] = [Shape::Dot, Shape::Row(&LOW), Shape::Pair(5, -2.5)];
/// Twice the size of the GPU's constant memory.
static LARGE: [u32; 32_768] = squares();
const LARGE_CONSTANT: &[u32; 20_000] = &squares();

struct Link {
    value: u32,
    next: Option<&'static Link>,
}

enum Shape {
    Dot,
    Row(&'static [u32; 4]),
    Pair(u8, f32),
}

struct Holder<'a> {
    table: &'a [u32; 4],
    scale: u32,
}

const fn squares<const N: usize>() -> [u32; N] {
    let (mut table, mut i) = ([0; N], 0);
    while i < N {
        table[i] = (i * i) as u32;
        i += 1;
    }
    table
}

cases! { statics |v, _thread|
    one_table: LOW[v.up_to(0, 3)];
    either_table: (if v.i8[1] < 0 { &LOW } else { &HIGH })[v.up_to(0, 3)];
    a_table_or_a_local: (if v.i8[1] < 0 { &LOW } else { &v.u32 })[v.up_to(0, 3)];
    in_a_struct: {
        let holder = opaque(Holder { table: &HIGH, scale: v.u32[0] });
        holder.table[v.up_to(0, 3)].wrapping_mul(holder.scale)
    };
    in_an_option: opaque((v.i8[0] < 0).then_some(&ONE));
    got_with_a_check: LOW.get(v.up_to(0, 6));
    through_a_call: opaque(&HIGH)[v.up_to(0, 3)];
    a_static_of_references: ROWS[v.up_to(0, 2)].get(v.up_to(1, 4));
    into_another_static: (opaque(INSIDE) + *INSIDE) ^ v.u32[0];
    text: digest(WORDS[v.up_to(0, 2)].chars());
    options: MAYBE[v.up_to(0, 1)];
    padded: PADDED[v.up_to(0, 1)];
    wide: opaque(WIDE[v.up_to(0, 1)]);
    floats: FLOATS[v.up_to(0, 2)];
    empty: opaque(&NOTHING[..]).get(v.up_to(0, 1));
    a_chain: (0..v.up_to(0, 3)).try_fold(&CHAIN, |link, _| link.next).map(|link| link.value);
    enums: match &SHAPES[v.up_to(0, 2)] {
        Shape::Dot => 0,
        Shape::Row(row) => row[v.up_to(1, 3)],
        Shape::Pair(count, size) => (f32::from(*count) * size).to_bits(),
    };
    same_address: core::ptr::eq(opaque(&LOW), [&LOW, &HIGH][v.up_to(0, 1)]);
    copied_whole: opaque(*[&LOW, &HIGH][v.up_to(0, 1)]);
    iterated: digest(LOW.iter().chain(&HIGH).skip(v.up_to(0, 9)));
    large: LARGE[v.u16[0] as usize % LARGE.len()];
    large_constant: LARGE_CONSTANT[v.u16[0] as usize % LARGE_CONSTANT.len()];
    searched: LARGE.binary_search(&v.u32[0]).unwrap_or_else(|place| !place);
    promoted: *opaque(&[3i16, -4, 5]).get(v.up_to(0, 3)).unwrap_or(&-1);
}
