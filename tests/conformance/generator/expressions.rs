//! Makes Rust expressions by filling the holes in the lines of `operations.txt`.

use crate::numbers::{numbers, Type};
use fastrand::Rng;

const BOOL: Type = Type { kind: 'b', bits: 8 };
const U32: Type = Type { kind: 'u', bits: 32 };

/// A line of the table, for one of the types that its `T` stands for.
#[derive(Clone, Copy)]
struct Operation {
    of: Type,
    result: Type,
    source: &'static str,
}

/// What goes into the holes for expressions.
#[derive(Clone, Copy)]
enum Filling {
    /// Each gets the next operand, so that the first two meet in all pairs of edge values.
    Operands,
    /// The same, but the last gets a constant, for which compilers have ways of their own.
    LastConstant,
    /// Expressions of up to this depth.
    Random(u32),
}

pub struct Generator {
    rng: Rng,
    operations: Vec<Operation>,
    edges: Vec<(Type, Vec<u128>)>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let lines = include_str!("operations.txt").lines();
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        Self {
            rng: Rng::with_seed(seed),
            operations: lines.flat_map(operations_of).collect(),
            edges: numbers().map(|number| (number, number.edges())).collect(),
        }
    }

    pub fn each_operation(&mut self) -> Vec<String> {
        let mut cases = Vec::new();
        for operation in self.operations.clone() {
            cases.push(self.fill(operation, Filling::Operands));
            if expression_holes(operation.source) > 1 {
                cases.push(self.fill(operation, Filling::LastConstant));
            }
        }
        cases
    }

    /// Each cast alone, and followed by one to each float and to one more type.
    pub fn each_cast(&mut self) -> Vec<String> {
        let pairs = numbers().flat_map(|from| numbers().map(move |to| (from, to)));
        let casts = pairs.map(|(from, to)| format!("v.{from}[0] as {to}"));
        let followed = |cast: String| {
            let ends = ["", " as f32", " as f64", &format!(" as {}", self.any_number())];
            ends.map(|end| cast.clone() + end)
        };
        casts.flat_map(followed).collect()
    }

    pub fn random_case(&mut self) -> String {
        let (result, depth) = (self.any_number(), self.rng.u32(2..=4));
        self.operation_giving(result, depth)
    }

    /// Few have 128 bits, since those take long to compile.
    fn any_number(&mut self) -> Type {
        let fewest = if self.rng.u32(..4) == 0 { 0 } else { 2 };
        self.edges[self.rng.usize(fewest..self.edges.len())].0
    }

    fn operation_giving(&mut self, result: Type, depth: u32) -> String {
        if result != BOOL && self.rng.u32(..5) == 0 {
            let from = self.any_number();
            return format!("({} as {result})", self.operation_giving(from, depth));
        }
        let of = if result == BOOL || self.rng.u32(..5) == 0 { self.any_number() } else { result };
        let suits = |operation: &&Operation| {
            operation.result == result && [of, result].contains(&operation.of)
        };
        let suitable = Vec::from_iter(self.operations.iter().filter(suits));
        let operation = *suitable[self.rng.usize(..suitable.len())];
        self.fill(operation, Filling::Random(depth - 1))
    }

    fn fill(&mut self, Operation { of, source, .. }: Operation, filling: Filling) -> String {
        let unsigned = Type { kind: 'u', ..of };
        let mut pieces = source.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        let (mut places, count) = (0.., expression_holes(source));
        for (hole, rest) in pieces.map(|piece| piece.split_at(1)) {
            let mut expression = |generator: &mut Self, of: Type| {
                let place = places.next().unwrap_or_default();
                match filling {
                    Filling::LastConstant if place + 1 == count => generator.constant(of),
                    Filling::Random(depth) => generator.random_expression(of, depth, place),
                    _ => operand(of, place),
                }
            };
            filled += &match hole {
                "T" => expression(self, of),
                "U" => expression(self, unsigned),
                "N" => expression(self, U32),
                "B" => expression(self, BOOL),
                "A" => {
                    let any = self.any_number();
                    expression(self, any)
                }
                "K" => self.constant(of),
                "M" => literal(of, u128::MAX >> self.rng.u32(128 - of.bits..128)),
                "H" => self.distance(of).to_string(),
                "t" => of.to_string(),
                "u" => unsigned.to_string(),
                _ => panic!("operations.txt has the unknown hole ${hole}"),
            };
            filled += rest;
        }
        filled
    }

    /// The first hole is the most likely to go deeper, which gives chains and keeps cases short.
    fn random_expression(&mut self, of: Type, depth: u32, place: usize) -> String {
        if depth > 0 && self.rng.u32(..10) < if place == 0 { 9 } else { 3 } {
            self.operation_giving(of, depth)
        } else if place > 0 && self.rng.u32(..5) < 2 {
            self.constant(of)
        } else {
            operand(of, self.rng.usize(..2))
        }
    }

    fn constant(&mut self, of: Type) -> String {
        let Some((_, edges)) = self.edges.iter().find(|(number, _)| *number == of) else {
            return self.rng.bool().to_string();
        };
        let bits = match self.rng.u32(..8) {
            0 => of.random(&mut self.rng),
            1 | 2 if of.kind == 'f' => return format!("({}{of})", self.rng.i32(-2..=2)),
            1 | 2 => self.rng.u128(..=70),
            _ => edges[self.rng.usize(..edges.len())],
        };
        literal(of, bits)
    }

    fn distance(&mut self, of: Type) -> u32 {
        match self.rng.u32(..4) {
            0 => of.bits - 1,
            1 => self.rng.u32(..of.bits / 8) * 8,
            _ => self.rng.u32(..of.bits),
        }
    }
}

fn operations_of(line: &'static str) -> impl Iterator<Item = Operation> {
    let first_word = |text: &'static str| text.trim_start().split_once(' ').expect("three columns");
    let (types, rest) = first_word(line);
    let (result, source) = first_word(rest);
    let kinds = match types {
        "all" => "iuf",
        "int" => "iu",
        "signed" => "i",
        "unsigned" => "u",
        "float" => "f",
        "bool" => "b",
        _ => panic!("operations.txt has the unknown types {types}"),
    };
    let all = || numbers().chain([BOOL]);
    all().filter(move |of| kinds.contains(of.kind)).map(move |of| {
        let result = match result {
            "T" => of,
            "U" => Type { kind: 'u', ..of },
            name => all().find(|named| named.to_string() == name).expect("a type"),
        };
        Operation { of, result, source: source.trim_start() }
    })
}

fn expression_holes(source: &str) -> usize {
    source.split('$').skip(1).filter(|piece| piece.starts_with(['T', 'U', 'N', 'B', 'A'])).count()
}

fn operand(of: Type, place: usize) -> String {
    match of {
        BOOL => format!("(v.i8[{}] < 0)", place % 4),
        _ => format!("v.{of}[{}]", place % 4),
    }
}

fn literal(of: Type, bits: u128) -> String {
    let unused = 128 - of.bits;
    match of.kind {
        'f' => format!("{of}::from_bits({bits:#x})"),
        'i' => format!("({}{of})", (bits << unused) as i128 >> unused),
        _ => format!("{bits:#x}{of}"),
    }
}
