//! Writes the chains that the compilers are given, as a crate whose kernels are those of `chains/ptx.rs`.

use crate::enumeration::{Binary, Chain, Unary};
use crate::suite::{for_compilers, CHAINS_IN_A_KERNEL, ROWS};

pub fn source() -> String {
    let mut text =
        String::from("#![no_std]\n#![allow(warnings)]\nuse vecadd_device::prelude::*;\n");
    for (number, chains) in for_compilers().chunks(CHAINS_IN_A_KERNEL).enumerate() {
        text += &format!(
            "kernel! {{ pub unsafe fn chains_{number}(thread: Thread, from: usize, to: usize, _scalars: [u64; {CHAINS_IN_A_KERNEL}]) {{\n\
             let row = 8 * thread.thread_idx.x as usize;\n\
             let [p0, p1, p2, p3] = [0, 1, 2, 3].map(|place| (from + row + 8 * {ROWS} * place) as *const u32);\n"
        );
        for (place, chain) in chains.iter().enumerate() {
            // Each chain loads its own operands, so that it shares nothing with its neighbours.
            for operand in (0..4).filter(|&operand| chain.uses(operand)) {
                text += &format!("let x{operand}: u32 = p{operand}.read_volatile(); ");
            }
            text += &format!(
                "*((to + row + {}) as *mut u32) = {};\n",
                8 * ROWS * place,
                expression(chain)
            );
        }
        text += "} }\n";
    }
    text
}

/// Of the type `u32`. Its arithmetic wraps, as all does on a GPU.
fn expression(chain: &Chain) -> String {
    let as_signed = |part, is_signed| {
        format!("({}{})", expression(part), if is_signed { " as i32" } else { "" })
    };
    match chain {
        Chain::Operand(place) => format!("x{place}"),
        Chain::Constant(value) => format!("{}u32", *value as u32),
        Chain::Unary(Unary::Neg, part) => format!("(0 - {})", expression(part)),
        Chain::Unary(Unary::Not, part) => format!("!{}", expression(part)),
        Chain::Scalar | Chain::Unary(..) => unreachable!("only the assembler is given these"),
        Chain::Binary(operation, parts) => {
            let both = |is_signed| parts.each_ref().map(|part| as_signed(part, is_signed));
            let (form, [a, b]) = match *operation {
                Binary::Add => ("A + B", both(false)),
                Binary::Sub => ("A - B", both(false)),
                Binary::Mul => ("A * B", both(false)),
                Binary::And => ("A & B", both(false)),
                Binary::Or => ("A | B", both(false)),
                Binary::Xor => ("A ^ B", both(false)),
                Binary::Shl => ("A << B", both(false)),
                Binary::Shr(signed) => ("A >> B", both(signed)),
                Binary::Min(signed) => ("A.min(B)", both(signed)),
                Binary::Max(signed) => ("A.max(B)", both(signed)),
                Binary::MulHigh(signed) => ("A as u64 * B as u64 >> 32", both(signed)),
                Binary::Less(signed) => ("A < B", both(signed)),
            };
            format!("(({}) as u32)", form.replace('A', &a).replace('B', &b))
        }
        Chain::If((comparison, is_signed), _, parts) => {
            let [a, b] = [0, 1].map(|place| as_signed(&parts[place], *is_signed));
            let [then, otherwise] = [2, 3].map(|place| expression(&parts[place]));
            format!("(if {a} {comparison} {b} {{ {then} }} else {{ {otherwise} }})")
        }
    }
}
