//! Prints from a kernel.
//!
//! It does not use `core::fmt`, which needs more stack for a float than a GPU's thread has.

use crate::half::{bf16, f16};
use crate::plain::{map_numbers, Kind, Number, Numbers};

/// Prints a line to standard output, from any kernel or element-wise function. Each `{}` in `text` stands for the next
/// number in `values`, which is a number, a [`Plain`](trait@crate::Plain) struct or a tuple. Any others follow the text.
///
/// A GPU's lines come out in no fixed order, when the host next waits for it. It gives a float 9 or 17 digits, and
/// prints a line's first 256 bytes and 32 numbers. The driver keeps only the last few thousand lines of a launch.
///
/// ```
/// vecadd_device::print("element {} is {}", (7, 0.5f32));
/// ```
pub fn print(text: &str, values: impl Numbers) {
    let (mut line, mut rest) = (Line::new(), text.as_bytes());
    map_numbers(values, |number, bits| {
        let gap = rest.windows(2).position(|pair| pair[0] == b'{' && pair[1] == b'}');
        line.push_text(&rest[..gap.unwrap_or(rest.len())]);
        line.push_text(if gap.is_some() { b"" } else { b" " });
        rest = gap.map_or(b"", |gap| &rest[gap + 2..]);
        match number.kind {
            Kind::Bool => line.push_text(if bits == 0 { b"false" } else { b"true" }),
            _ => line.push_number(widened(number, bits)),
        }
        bits
    });
    line.push_text(rest);
    line.finish();
}

enum Wide {
    Unsigned(u64),
    Signed(i64),
    Single(f32),
    Double(f64),
}

fn widened(Number { kind, size }: Number, bits: u64) -> Wide {
    let spare = 64 - 8 * size;
    match kind {
        Kind::Bool | Kind::Unsigned => Wide::Unsigned(bits),
        Kind::Signed => Wide::Signed((bits << spare) as i64 >> spare),
        Kind::Float { fraction_bits: 7 } => Wide::Single(bf16::from_bits(bits as u16).to_f32()),
        Kind::Float { fraction_bits: 10 } => Wide::Single(f16::from_bits(bits as u16).to_f32()),
        Kind::Float { fraction_bits: 23 } => Wide::Single(f32::from_bits(bits as u32)),
        Kind::Float { .. } => Wide::Double(f64::from_bits(bits)),
    }
}

#[cfg(not(target_os = "cuda"))]
struct Line(std::vec::Vec<u8>);

#[cfg(not(target_os = "cuda"))]
impl Line {
    /// If the stack is nearly full, it overflows here, and not while standard output is locked.
    #[inline(never)]
    #[allow(clippy::incompatible_msrv)] // the CPU's side is compiled by today's Rust
    fn new() -> Self {
        core::hint::black_box(&mut core::mem::MaybeUninit::<[u8; 32 << 10]>::uninit());
        Self(Default::default())
    }

    fn push_text(&mut self, text: &[u8]) {
        self.0.extend(text);
    }

    fn push_number(&mut self, number: Wide) {
        let text = match number {
            Wide::Unsigned(value) => std::format!("{value}"),
            Wide::Signed(value) => std::format!("{value}"),
            Wide::Single(value) => std::format!("{value:?}"),
            Wide::Double(value) => std::format!("{value:?}"),
        };
        self.0.extend(text.bytes());
    }

    fn finish(self) {
        std::println!("{}", std::string::String::from_utf8_lossy(&self.0));
    }
}

/// What C's `printf` takes. The format keeps room for a line's end and a NUL.
#[cfg(target_os = "cuda")]
struct Line {
    format: [u8; 258],
    len: usize,
    numbers: [u64; 32],
    count: usize,
}

#[cfg(target_os = "cuda")]
impl Line {
    fn new() -> Self {
        Self { format: [0; 258], len: 0, numbers: [0; 32], count: 0 }
    }

    fn push(&mut self, bytes: &[u8]) {
        if self.len + bytes.len() + 2 > self.format.len() {
            // Nothing is added after a gap.
            return self.len = self.format.len();
        }
        self.format[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
        self.format[self.len] = b'\n';
    }

    fn push_text(&mut self, text: &[u8]) {
        self.push(b"");
        for &byte in text {
            match byte {
                b'%' => self.push(b"%%"),
                0 => self.push(b"\\0"),
                _ => self.push(&[byte]),
            }
        }
    }

    fn push_number(&mut self, number: Wide) {
        let (format, bits) = match number {
            Wide::Unsigned(value) => ("%llu", value),
            Wide::Signed(value) => ("%lld", value as u64),
            Wide::Single(value) => ("%.9g", f64::from(value).to_bits()),
            Wide::Double(value) => ("%.17g", value.to_bits()),
        };
        if let Some(slot) = self.numbers.get_mut(self.count) {
            (*slot, self.count) = (bits, self.count + 1);
            self.push(format.as_bytes());
        }
    }

    fn finish(self) {
        extern "C" {
            fn vprintf(format: *const u8, numbers: *const core::ffi::c_void) -> i32;
        }
        // SAFETY: the format ends in a NUL, and each of its conversions has 8 bytes in `numbers`.
        unsafe { vprintf(self.format.as_ptr(), self.numbers.as_ptr().cast()) };
    }
}
