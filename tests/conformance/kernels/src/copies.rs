//! Copies, fills and comparisons of slices, at every offset and of every length.

use crate::{opaque, Operands};

fn numbered<T: From<u8>, const N: usize>(v: &Operands) -> [T; N] {
    core::array::from_fn(|i| (i as u8).wrapping_mul(7).wrapping_add(v.u8[2]).into())
}

/// A start, another start and a length, which stay within `len`.
fn ranges(v: &Operands, len: usize) -> (usize, usize, usize) {
    let (from, to) = (v.up_to(0, len), v.up_to(1, len));
    (from, to, v.u32[3] as usize % (len - from.max(to) + 1))
}

fn moved<T: Copy + From<u8>, const N: usize>(v: &Operands) -> [T; N] {
    let (mut values, (from, to, len)) = (numbered(v), ranges(v, N));
    values.copy_within(from..from + len, to);
    values
}

fn moved_by_a_constant<T: Copy + From<u8>, const LEN: usize>(v: &Operands) -> [T; 80] {
    let (mut values, from) = (numbered(v), v.up_to(0, 80 - LEN));
    values.copy_within(from..from + LEN, v.up_to(1, 80 - LEN));
    values
}

fn changed<T: Copy + From<u8>>(v: &Operands, change: impl Fn(&mut [T], usize)) -> [T; 45] {
    let (mut values, (start, _, len)) = (numbered(v), ranges(v, 45));
    change(&mut values[start..start + len], v.up_to(1, len));
    values
}

cases! { copies |v, _thread|
    up_by_two: {
        let mut values = [1u32, 2, 3, 4, 5, 6, 7, 8];
        values.copy_within(0..v.up_to(0, 6), 2);
        values
    };
    overlapping_bytes: moved::<u8, 70>(v);
    overlapping_halves: moved::<i16, 40>(v);
    overlapping_words: moved::<u32, 40>(v);
    overlapping_doubles: moved::<f64, 20>(v);
    overlapping_wides: moved::<u128, 9>(v);
    three_bytes: moved_by_a_constant::<u8, 3>(v);
    thirteen_bytes: moved_by_a_constant::<u8, 13>(v);
    seven_words: moved_by_a_constant::<u32, 7>(v);
    sixty_seven_words: moved_by_a_constant::<u32, 67>(v);
    shifted_by_a_loop: changed::<u32>(v, |values, _| (1..values.len()).for_each(|i| values[i - 1] = values[i]));
    smeared_by_a_loop: changed::<u8>(v, |values, _| (1..values.len()).for_each(|i| values[i] = values[i - 1]));
    rotated_bytes: changed::<u8>(v, <[_]>::rotate_left);
    rotated_words: changed::<u32>(v, <[_]>::rotate_right);
    rotated_doubles: changed::<f64>(v, <[_]>::rotate_left);
    reversed_bytes: changed::<u8>(v, |values, _| values.reverse());
    reversed_halves: changed::<u16>(v, |values, _| values.reverse());
    filled_bytes: changed::<u8>(v, |values, n| values.fill(n as u8 | 0x80));
    zeroed_words: changed::<u32>(v, |values, _| values.fill(0));
    all_ones: changed::<i64>(v, |values, _| values.fill(-1));
    halves_swapped: changed::<u16>(v, |values, _| {
        let (low, high) = values.split_at_mut(values.len() / 2);
        low.swap_with_slice(&mut high[..low.len()]);
    });
    copied_bytes: changed::<u8>(v, |values, skip| values.copy_from_slice(&numbered::<u8, 90>(v)[skip..][..values.len()]));
    copied_from_the_input: changed::<u64>(v, |values, _| {
        let len = values.len().min(4);
        values[..len].copy_from_slice(&v.u64[4 - len..]);
    });
    repeated: opaque([v.u8[0]; 200])[v.up_to(0, 127)];
    bytes_compared: v.bytes()[..v.up_to(0, 16)].cmp(&v.u128[v.up_to(0, 3)].to_le_bytes()[..v.up_to(1, 16)]) as i8;
    words_compared: (v.u32[..v.up_to(0, 2)] == v.u32[1..][..v.up_to(1, 2)], v.i16[..2] < v.i16[v.up_to(0, 2)..]);
    read_at_any_offset: {
        let (bytes, at) = (numbered::<u8, 40>(v), v.up_to(0, 24));
        let half = i16::from_be_bytes(bytes[at..at + 2].try_into().unwrap());
        let word = f32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        (half, word, u128::from_le_bytes(bytes[at..at + 16].try_into().unwrap()))
    };
    written_at_any_offset: {
        let (mut bytes, at) = (numbered::<u8, 24>(v), v.up_to(0, 16));
        bytes[at..at + 8].copy_from_slice(&v.u64[1].to_be_bytes());
        bytes
    };
}
