//! The larger parts of `core`: sorting, searching, text, parsing, formatting and time.

use crate::bits::digest;
use crate::Operands;
use core::fmt::{Arguments, Write};
use core::time::Duration;

struct Text {
    bytes: [u8; 64],
    len: usize,
}

impl Write for Text {
    fn write_str(&mut self, more: &str) -> core::fmt::Result {
        let room = self.bytes.get_mut(self.len..self.len + more.len()).ok_or(core::fmt::Error)?;
        room.copy_from_slice(more.as_bytes());
        self.len += more.len();
        Ok(())
    }
}

fn with_text<R>(text: Arguments, read: impl Fn(&str) -> R) -> Option<R> {
    let mut written = Text { bytes: [0; 64], len: 0 };
    written.write_fmt(text).ok()?;
    core::str::from_utf8(&written.bytes[..written.len]).ok().map(read)
}

fn formatted(text: Arguments) -> Option<u64> {
    with_text(text, |text| digest(text.bytes()))
}

fn scattered<const N: usize>(v: &Operands) -> [i16; N] {
    core::array::from_fn(|i| (v.u128[3].rotate_left(7 * i as u32) as i16) >> v.up_to(0, 14))
}

fn sorted<const N: usize>(v: &Operands) -> [i16; N] {
    let mut values = scattered(v);
    values.sort_unstable();
    values
}

const SENTENCE: &str = "  Größe: 12, naïve; ÿ € 𝄞 the end of the line\n";

cases! { library |v, _thread|
    few_sorted: sorted::<9>(v);
    many_sorted: sorted::<60>(v);
    floats_sorted: {
        let mut values = v.f32;
        values.sort_unstable_by(f32::total_cmp);
        values.map(f32::to_bits)
    };
    median: *scattered::<25>(v).select_nth_unstable(12).1;
    partition: sorted::<20>(v).partition_point(|&value| value < v.i16[1]);
    extremes: (scattered::<11>(v).into_iter().max(), scattered::<11>(v).into_iter().enumerate().min_by_key(|pair| pair.1));
    windows_and_chunks: digest(v.bytes().windows(3).zip(v.bytes().rchunks(v.up_to(0, 4) + 1)).map(|(a, b)| (a[2], b[0], b.len())));
    byte_found: (v.bytes().contains(&v.u8[0]), v.bytes().iter().rposition(|&byte| byte > v.u8[1]));
    float_sums: (v.f32.iter().sum::<f32>() + 0.0, v.f64.iter().product::<f64>());
    utf8_checked: core::str::from_utf8(&v.bytes().map(|byte| byte >> v.up_to(0, 1))).map_or_else(|error| error.valid_up_to(), str::len);
    utf8_encoded: char::from_u32(v.u32[0] >> 11).map(|c| digest(c.encode_utf8(&mut [0; 4]).bytes()));
    ascii: ((v.u8[0] as char).to_digit(36), v.u8[0].to_ascii_uppercase(), v.u8[0].is_ascii_punctuation());
    text_searched: SENTENCE.get(v.up_to(0, 50)..).map(|text| (text.find("the l"), text.rfind('€'), text.trim().chars().count()));
    text_split: SENTENCE.split(v.u8[0] as char).map(str::len).max();
    integers_formatted: formatted(format_args!("{} {:#06x} {:>5}", v.i64[0], v.u16[1], v.i8[0]));
    wides_formatted: formatted(format_args!("{}", v.i128[0]));
    floats_formatted: formatted(format_args!("{:e} {:e}", v.f32[0], v.f64[1]));
    integers_parsed: with_text(format_args!("{}", v.i32[0]), |text| (text.parse::<i16>().ok(), u64::from_str_radix(text, 11).ok()));
    floats_parsed: with_text(format_args!("{}e{}", v.i64[0], v.i8[1]), |text| (text.parse::<f32>().ok(), text.parse::<f64>().ok()));
    durations: Duration::from_nanos(v.u64[0]).checked_mul(v.u32[1]).map(|time| (time.as_micros(), time.as_secs_f64()));
}
