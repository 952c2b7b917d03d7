//! Writes chains as the compilers write PTX: an instruction a line, and a new register for each value.

use crate::enumeration::{Binary, Chain, Comparison, Form, Unary};
use crate::suite::{CHAINS_IN_A_KERNEL, ROWS};
use crate::values::Rows;

/// Each kernel takes the four arrays of operands, an array for each chain's results, and each chain's scalar.
pub fn module(chains: &[Chain], rows: &Rows) -> String {
    let mut writer = Writer { text: String::new(), rows, registers: 0, place: 0 };
    writer.text += ".version 7.8\n.target sm_52\n.address_size 64\n";
    for (number, chains) in chains.chunks(CHAINS_IN_A_KERNEL).enumerate() {
        writer.text += &format!(
            ".visible .entry chains_{number}(.param .u64 operands, .param .u64 results, .param .align 8 .b8 scalars[{}])\n{{\n",
            8 * CHAINS_IN_A_KERNEL
        );
        writer.registers = 0;
        for line in [
            &format!(".reg .b{} %v<4096>", rows.bits),
            ".reg .b32 %r<4096>",
            ".reg .pred %p<4096>",
            ".reg .b64 %from, %to",
            "mov.u32 %r0, %tid.x",
            "ld.param.u64 %from, [operands]",
            "mad.wide.u32 %from, %r0, 8, %from",
            "ld.param.u64 %to, [results]",
            "mad.wide.u32 %to, %r0, 8, %to",
        ] {
            writer.line(line.into());
        }
        for (place, chain) in chains.iter().enumerate() {
            writer.place = place;
            writer.store(chain);
        }
        writer.text += "\tret;\n}\n";
    }
    writer.text
}

struct Writer<'a> {
    text: String,
    rows: &'a Rows,
    registers: usize,
    /// The chain's, in its kernel.
    place: usize,
}

fn sign(is_signed: bool) -> char {
    if is_signed {
        's'
    } else {
        'u'
    }
}

impl Writer<'_> {
    fn line(&mut self, statement: String) {
        self.text.extend(["\t", &statement, ";\n"]);
    }

    fn register(&mut self, kind: char) -> String {
        self.registers += 1;
        format!("%{kind}{}", self.registers)
    }

    /// A `#` in the instruction stands for the width.
    fn make(&mut self, kind: char, instruction: &str, from: &[&str]) -> String {
        let (to, instruction) =
            (self.register(kind), instruction.replace('#', &self.rows.bits.to_string()));
        self.line(format!("{instruction} {to}, {}", from.join(", ")));
        to
    }

    /// Each chain loads its own operands, so that it shares nothing with its neighbours.
    fn store(&mut self, chain: &Chain) {
        let mut known = Vec::new();
        for place in (0..4).filter(|&place| chain.uses(place)) {
            let loaded = self.make(
                'v',
                "ld.volatile.global.u#",
                &[&format!("[%from+{}]", 8 * ROWS * place)],
            );
            known.push((Chain::Operand(place), loaded));
        }
        let result = self.value(chain, &mut known);
        self.line(format!(
            "st.global.u{} [%to+{}], {result}",
            self.rows.bits,
            8 * ROWS * self.place
        ));
    }

    /// `known` has the values that are in registers on every way here.
    fn value(&mut self, chain: &Chain, known: &mut Vec<(Chain, String)>) -> String {
        if let Some((_, register)) = known.iter().find(|(other, _)| other == chain) {
            return register.clone();
        }
        let register = match chain {
            Chain::Operand(_) => unreachable!("they are loaded first"),
            Chain::Scalar => {
                self.make('v', "ld.param.u#", &[&format!("[scalars+{}]", 8 * self.place)])
            }
            Chain::Constant(value) => return format!("{:#x}", self.rows.constant(*value)),
            Chain::Unary(operation, part) => {
                let a = self.value(part, known);
                let instruction = match *operation {
                    Unary::Neg => "neg.s#",
                    Unary::Not => "not.b#",
                    Unary::Abs => "abs.s#",
                    Unary::Narrow(signed) => {
                        &format!("cvt.{0}#.{0}{1}", sign(signed), self.rows.bits / 2)
                    }
                };
                self.make('v', instruction, &[&a])
            }
            Chain::Binary(operation, parts) => {
                let [a, b] = parts.each_ref().map(|part| self.value(part, known));
                self.binary(*operation, &a, b)
            }
            Chain::If(comparison, form, parts) => self.choice(*comparison, *form, parts, known),
        };
        known.push((chain.clone(), register.clone()));
        register
    }

    fn binary(&mut self, operation: Binary, a: &str, mut b: String) -> String {
        if let Binary::Shl | Binary::Shr(_) = operation {
            b = self.make('r', "cvt.u32.u#", &[&b]);
            b = self.make('r', "and.b32", &[&b, &(self.rows.bits - 1).to_string()]);
        }
        let (name, kind) = match operation {
            Binary::Add => ("add", 's'),
            Binary::Sub => ("sub", 's'),
            Binary::Mul => ("mul.lo", 's'),
            Binary::And => ("and", 'b'),
            Binary::Or => ("or", 'b'),
            Binary::Xor => ("xor", 'b'),
            Binary::Shl => ("shl", 'b'),
            Binary::Shr(signed) => ("shr", sign(signed)),
            Binary::Min(signed) => ("min", sign(signed)),
            Binary::Max(signed) => ("max", sign(signed)),
            Binary::MulHigh(signed) => ("mul.hi", sign(signed)),
            Binary::Less(signed) => {
                let is_less = self.compare(("<", signed), a, &b);
                return self.make('v', "selp.u#", &["1", "0", &is_less]);
            }
        };
        self.make('v', &format!("{name}.{kind}#"), &[a, &b])
    }

    fn compare(&mut self, (comparison, is_signed): Comparison, a: &str, b: &str) -> String {
        let names =
            [("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge"), ("==", "eq"), ("!=", "ne")];
        let (_, name) = names.into_iter().find(|&(of, _)| of == comparison).expect("a comparison");
        self.make('p', &format!("setp.{name}.{}#", sign(is_signed)), &[a, b])
    }

    fn choice(
        &mut self,
        comparison: Comparison,
        form: Form,
        parts: &[Chain; 4],
        known: &mut Vec<(Chain, String)>,
    ) -> String {
        let [a, b] = [0, 1].map(|place| self.value(&parts[place], known));
        let holds = self.compare(comparison, &a, &b);
        let (not, arms) = match form {
            Form::JumpIfTrue => ("", [&parts[3], &parts[2]]),
            Form::JumpIfFalse => ("!", [&parts[2], &parts[3]]),
            Form::Select => {
                let [then, otherwise] = [2, 3].map(|place| self.value(&parts[place], known));
                return self.make('v', "selp.b#", &[&then, &otherwise, &holds]);
            }
        };
        let (result, label) = (self.register('v'), format!("L{}", self.registers));
        self.line(format!("@{not}{holds} bra {label}_0"));
        for (place, arm) in arms.into_iter().enumerate() {
            let value = self.value(arm, &mut known.clone());
            self.line(format!("mov.b{} {result}, {value}", self.rows.bits));
            self.line(format!("bra.uni {label}_1"));
            self.text += &format!("{label}_{place}:\n");
        }
        result
    }
}
