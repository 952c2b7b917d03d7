//! Structs, enums, tuples and arrays: of odd sizes, in memory, and through calls.

use crate::bits::digest;
use crate::{opaque, Operands};
use core::num::{NonZeroU16, NonZeroU8, Wrapping};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rgb(u8, u8, u8);

#[derive(Clone, Copy, PartialEq, PartialOrd, Default)]
struct Mixed {
    flag: bool,
    wide: f64,
    short: i16,
    narrow: f32,
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Packed(u8, u32, u16, f64);

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Aligned([u16; 5]);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Value {
    Nothing,
    Byte(i8),
    Colour(Rgb),
    Real(f32),
    Two(u16, i64),
    Wide(u128),
}

#[derive(Clone, Copy)]
#[repr(i8)]
enum Step {
    Back = -100,
    Stay = 0,
    On = 77,
}

fn value(v: &Operands, which: usize) -> Value {
    match v.up_to(which, 5) {
        0 => Value::Nothing,
        1 => Value::Byte(v.i8[which]),
        2 => Value::Colour(Rgb(v.u8[which], v.u8[2], v.u8[3])),
        3 => Value::Real(v.f32[which]),
        4 => Value::Two(v.u16[which], v.i64[2]),
        _ => Value::Wide(v.u128[which]),
    }
}

fn mixed(v: &Operands, n: usize) -> Mixed {
    Mixed { flag: v.i8[n] < 0, wide: v.f64[n], short: v.i16[n], narrow: v.f32[n] }
}

/// An array of any size: copied, passed, changed at a place that is not constant, and compared.
fn array<T: Copy + PartialEq, const N: usize>(from: [T; 4], v: &Operands) -> ([T; N], bool) {
    let original: [T; N] = core::array::from_fn(|i| from[i % 4]);
    let mut copy = opaque(original);
    copy[v.up_to(0, N - 1)] = from[v.up_to(1, 3)];
    (opaque(copy), copy == original)
}

cases! { aggregates |v, _thread|
    bytes_3: array::<_, 3>(v.u8, v);
    bytes_5: array::<_, 5>(v.i8, v);
    bytes_6: array::<_, 6>(v.u8, v);
    bytes_7: array::<_, 7>(v.u8, v);
    bytes_9: array::<_, 9>(v.u8, v);
    bytes_11: array::<_, 11>(v.i8, v);
    bytes_12: array::<_, 12>(v.u8, v);
    bytes_15: array::<_, 15>(v.u8, v);
    bytes_16: array::<_, 16>(v.u8, v);
    bytes_17: array::<_, 17>(v.u8, v);
    bytes_301: array::<_, 301>(v.u8, v);
    halves_3: array::<_, 3>(v.i16, v);
    halves_5: array::<_, 5>(v.u16, v);
    halves_7: array::<_, 7>(v.i16, v);
    words_3: array::<_, 3>(v.u32, v);
    words_100: array::<_, 100>(v.i32, v);
    floats_3: array::<_, 3>(v.f32, v);
    doubles_2: array::<_, 2>(v.f64, v);
    wides_3: array::<_, 3>(v.i128, v);
    flags_5: array::<_, 5>(v.i8.map(|byte| byte < 0), v);
    colours: opaque(Rgb(v.u8[0], v.u8[1], v.u8[2])).partial_cmp(&Rgb(v.u8[1], 3, v.u8[0])).map(|order| order as i8);
    a_row_of_colours: {
        let mut row = [Rgb(1, 2, 3); 7];
        row[v.up_to(0, 6)] = Rgb(v.u8[0], v.u8[1], v.u8[2]);
        row.swap(v.up_to(1, 6), 2);
        row.map(|Rgb(r, g, b)| [r, g, b])
    };
    padded: (opaque(mixed(v, 0)) < mixed(v, 1), opaque(mixed(v, 0)).short, opaque(mixed(v, 1)).narrow);
    taken: {
        let mut both = [mixed(v, 0), mixed(v, 1)];
        let taken = core::mem::take(&mut both[v.up_to(0, 1)]);
        (taken.wide, both[0].flag, both[1].short)
    };
    packed: {
        let all = opaque([0, 1, 2].map(|n| Packed(v.u8[n], v.u32[n], v.u16[n], v.f64[n])));
        let Packed(a, b, c, d) = all[v.up_to(0, 2)];
        (a, b, (c, d))
    };
    aligned: {
        let both = [Aligned([v.u16[0]; 5]), Aligned([v.u16[1]; 5])];
        let one = opaque(&both[v.up_to(0, 1)]);
        (one.0[v.up_to(1, 4)], one as *const Aligned as usize % 64)
    };
    enums_compared: opaque(value(v, 0)).partial_cmp(&value(v, 1)).map(|order| order as i8);
    enums_matched: match opaque(value(v, 0)) {
        Value::Nothing => 1,
        Value::Byte(byte @ -5..=5) => byte as u64,
        Value::Byte(_) => 2,
        Value::Colour(Rgb(r, _, b)) => u64::from(r) << 8 | u64::from(b),
        Value::Real(real) => real as u64,
        Value::Two(low, high) => u64::from(low) ^ high as u64,
        Value::Wide(wide) => (wide >> 37) as u64,
    };
    discriminants: opaque([Step::Back, Step::Stay, Step::On][v.up_to(0, 2)]) as i64;
    niches: opaque((NonZeroU8::new(v.u8[0]), NonZeroU16::new(v.u16[1]))).1.map(NonZeroU16::get);
    nested_options: opaque([None, Some(None), Some(Some(false)), Some(Some(true))][v.up_to(0, 3)]);
    optional_char: opaque(char::from_u32(v.u32[0]));
    pairs: (opaque((v.i8[0], v.f64[1])), opaque((v.i8[1] < 0, v.i16[0])), opaque((v.f32[0], v.u8[1])));
    wide_pairs: (opaque((v.u8[0], v.u128[1])), opaque((v.i128[0], v.i8[1] < 0)), opaque(v.u128[0].checked_add(9)));
    wide_pairs_in_memory: *opaque(&[(v.u64[0], v.u128[0]), (7, 9), (v.u64[1], v.u128[1])][v.up_to(0, 2)]);
    results: {
        let sum = || Ok::<_, u8>(u16::try_from(v.i32[0]).map_err(|_| 1)? ^ u16::try_from(v.i8[1]).map_err(|_| 2)?);
        opaque(sum()).unwrap_or_else(u16::from)
    };
    wrappers: (Wrapping(v.i16[0]) * Wrapping(v.i16[1]) - (-Wrapping(v.i16[2]) >> v.up_to(0, 40))).0;
    matrix: {
        let mut matrix = [[0i16; 5]; 3];
        matrix[v.up_to(0, 2)][v.up_to(1, 4)] = v.i16[0];
        digest(matrix.iter().flatten())
    };
    large_local: {
        let mut table = [v.u32[0]; 1500];
        table[v.u16[0] as usize % 1500] = 1;
        opaque(&table)[v.u16[1] as usize % 1500]
    };
}
