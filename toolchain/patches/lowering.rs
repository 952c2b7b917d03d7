//! vecadd's addition to rustc_codegen_nvvm: what libNVVM lacks or gets wrong, in terms of what it has.

use crate::asm::inline_asm_call;
use crate::builder::{unnamed, Builder};
use crate::llvm::{self, BasicBlock, Context, Module, Value};
use rustc_codegen_ssa::common::IntPredicate::{IntEQ, IntNE, IntSLT, IntUGT, IntULT};
use rustc_codegen_ssa::common::RealPredicate::{self, RealOGE, RealOGT, RealOLE, RealOLT};
use rustc_codegen_ssa::traits::{
    BaseTypeMethods, BuilderMethods, ConstMethods, MiscMethods, OverflowOp,
};
use rustc_session::Session;
use rustc_span::{sym, Symbol};
use std::collections::HashSet;
use std::iter::successors;

impl<'a, 'll, 'tcx> Builder<'a, 'll, 'tcx> {
    /// Calls a function that nobody defines, and whose name spells out the reason and the place. The
    /// build then fails just if a kernel can reach this, and vecadd-build shows what the name says.
    pub(crate) fn refuse(&mut self, reason: &str) {
        let (sources, span) = (self.sess().source_map(), self.span.get().source_callsite());
        let mut message = reason.to_owned();
        if !span.is_dummy() && !sources.is_imported(span) {
            let place = sources.lookup_char_pos(span.lo());
            let file = place.file.name.prefer_local();
            message += &format!("\n --> {file}:{}:{}", place.line, place.col.0 + 1);
        }
        let digits: String = message.bytes().map(|byte| format!("{byte:02x}")).collect();
        let kind = self.type_func(&[], self.type_void());
        let missing = self.declare_fn(&format!("__vecadd_refuses_{digits}"), kind, None);
        self.call(kind, missing, &[], None);
    }

    /// They cannot work on a thread's own variables, where Rust allows them, and many need sm_70.
    pub(crate) fn refuse_atomics(&mut self) {
        self.refuse("atomic types are not supported; `Output::fetch_add` is an atomic add");
    }

    /// The instruction is deep in a library, so it is at the method's call that the user's line is known.
    pub(crate) fn refuse_atomic_method(&mut self, callee: &'ll Value) {
        let name = String::from_utf8_lossy(llvm::get_value_name(callee));
        let is_method = name.starts_with("_ZN4core4sync6atomic")
            || name.starts_with("_ZN8cuda_std6atomic") && name.contains("Atomic");
        let plain = ["3new17h", "7get_mut17h", "10into_inner17h", "14spin_loop_hint17h"];
        if is_method && !plain.iter().any(|method| name.contains(method)) {
            self.refuse_atomics();
        }
    }

    /// PTX's `neg` may give any NaN for a NaN, where Rust changes the sign alone.
    pub(crate) fn flip_sign(&mut self, value: &'ll Value) -> &'ll Value {
        let float = self.val_ty(value);
        let width = self.float_width(float) as u64;
        let bits = self.bitcast(value, self.type_ix(width));
        let flipped = self.xor(bits, self.const_uint(self.type_ix(width), 1 << (width - 1)));
        self.bitcast(flipped, float)
    }

    /// libNVVM makes `min` of `if x < 0.0 { x } else { 0.0 }`, which differs for -0.0. It cannot if what is
    /// compared is a copy that it does not see through. ptxas removes the copy.
    pub(crate) fn hide_ordered_operand(
        &mut self,
        order: RealPredicate,
        a: &'ll Value,
        b: &'ll Value,
    ) -> (&'ll Value, &'ll Value) {
        if !matches!(order, RealOLT | RealOLE | RealOGT | RealOGE) {
            return (a, b);
        }
        let float = self.val_ty(a);
        let (text, registers) = match self.float_width(float) {
            32 => ("mov.f32 $0, $1;", "=f,f"),
            _ => ("mov.f64 $0, $1;", "=d,d"),
        };
        let copy = inline_asm_call(
            self,
            text,
            registers,
            &[a],
            float,
            false,
            false,
            llvm::AsmDialect::Att,
            &[self.span.get()],
        );
        let copy = copy.expect("the registers suit the type");
        llvm::Attribute::ReadNone.apply_callsite(llvm::AttributePlace::Function, copy);
        (copy, b)
    }

    /// The wrapped result, and whether it overflowed. The back end's own functions for this are never linked.
    pub(crate) fn overflowing_128(
        &mut self,
        op: OverflowOp,
        is_signed: bool,
        a: &'ll Value,
        b: &'ll Value,
    ) -> (&'ll Value, &'ll Value) {
        let zero = self.const_uint(self.type_i128(), 0);
        let result = match op {
            OverflowOp::Add => self.add(a, b),
            OverflowOp::Sub => self.sub(a, b),
            OverflowOp::Mul => self.mul(a, b),
        };
        let mut signs_differ = |x, y| {
            let differences = self.xor(x, y);
            self.icmp(IntSLT, differences, zero)
        };
        let [a_b, a_result, b_result] =
            [(a, b), (a, result), (b, result)].map(|(x, y)| signs_differ(x, y));
        let overflowed = match (op, is_signed) {
            (OverflowOp::Add, false) => self.icmp(IntULT, result, a),
            (OverflowOp::Sub, false) => self.icmp(IntULT, a, b),
            (OverflowOp::Mul, false) => self.product_overflows(a, b),
            (OverflowOp::Add, true) => self.and(a_result, b_result),
            (OverflowOp::Sub, true) => self.and(a_result, a_b),
            (OverflowOp::Mul, true) => {
                let [a, b] = [a, b].map(|value| {
                    let (is_negative, negated) = (self.icmp(IntSLT, value, zero), self.neg(value));
                    self.select(is_negative, negated, value)
                });
                // A negative product may be greater by one.
                let extra = self.zext(a_b, self.type_i128());
                let most = self.add(self.const_uint_big(self.type_i128(), u128::MAX >> 1), extra);
                let (magnitude, wraps) = (self.mul(a, b), self.product_overflows(a, b));
                let is_too_great = self.icmp(IntUGT, magnitude, most);
                self.or(wraps, is_too_great)
            }
        };
        (result, overflowed)
    }

    /// By long multiplication of the halves. Unless both high ones are set, `middle` cannot wrap.
    fn product_overflows(&mut self, a: &'ll Value, b: &'ll Value) -> &'ll Value {
        let [zero, width, mask] =
            [0, 64, u64::MAX].map(|value| self.const_uint(self.type_i128(), value));
        let [(a_high, a_low), (b_high, b_low)] =
            [a, b].map(|value| (self.lshr(value, width), self.and(value, mask)));
        let [first, second, lows] =
            [(a_high, b_low), (a_low, b_high), (a_low, b_low)].map(|(x, y)| self.mul(x, y));
        let (crossed, carry) = (self.add(first, second), self.lshr(lows, width));
        let middle = self.add(crossed, carry);
        let [a_is_wide, b_is_wide] = [a_high, b_high].map(|high| self.icmp(IntNE, high, zero));
        let (are_both_wide, carries) =
            (self.and(a_is_wide, b_is_wide), self.icmp(IntUGT, middle, mask));
        self.or(are_both_wide, carries)
    }

    /// An intrinsic on the bits of a 128-bit integer, from the same on its halves.
    pub(crate) fn on_halves(&mut self, name: Symbol, arguments: &[&'ll Value]) -> &'ll Value {
        let (half, whole, value) = (self.type_i64(), self.type_i128(), arguments[0]);
        let (zero, sixty_four) = (self.const_u64(0), self.const_uint(whole, 64));
        let (high, no) = (self.lshr(value, sixty_four), self.const_bool(false));
        let [low, high] = [value, high].map(|part| self.trunc(part, half));
        let mut each = |intrinsic: &str, more: &[&'ll Value]| {
            let function = self.get_intrinsic(&format!("llvm.{intrinsic}.i64"));
            [low, high].map(|part| self.call(half, function, &[&[part], more].concat(), None))
        };
        match name {
            sym::rotate_left | sym::rotate_right => {
                let back = self.neg(arguments[1]);
                let mask = self.const_uint(whole, 127);
                let [on, back] = [arguments[1], back].map(|distance| self.and(distance, mask));
                let (up, down) = if name == sym::rotate_left { (on, back) } else { (back, on) };
                let (up, down) = (self.shl(value, up), self.lshr(value, down));
                self.or(up, down)
            }
            sym::bswap | sym::bitreverse => {
                let [high, low] = each(name.as_str(), &[]).map(|part| self.zext(part, whole));
                let high = self.shl(high, sixty_four);
                self.or(high, low)
            }
            sym::ctpop => {
                let [low, high] = each("ctpop", &[]);
                let count = self.add(low, high);
                self.zext(count, whole)
            }
            _ => {
                let is_leading = matches!(name, sym::ctlz | sym::ctlz_nonzero);
                let [of_low, of_high] = each(if is_leading { "ctlz" } else { "cttz" }, &[no]);
                let (first, of_first) = if is_leading { (high, of_high) } else { (low, of_low) };
                let is_empty = self.icmp(IntEQ, first, zero);
                let of_both = self.add(of_low, of_high);
                let count = self.select(is_empty, of_both, of_first);
                self.zext(count, whole)
            }
        }
    }
}

/// libNVVM's `memmove` copies its last few elements last even when it goes backwards. The optimiser
/// makes such calls too, so they are replaced after it has run, by a function that cuda_std is given.
pub(crate) unsafe fn replace_memmove(module: &Module) {
    let find = |name: &str| llvm::LLVMRustGetNamedValue(module, name.as_ptr().cast(), name.len());
    if let (Some(old), Some(new)) = (find("llvm.memmove.p0i8.p0i8.i64"), find("__vecadd_memmove")) {
        llvm::LLVMReplaceAllUsesWith(old, new);
    }
}

extern "C" {
    fn LLVMGetNumOperands(user: &Value) -> u32;
    fn LLVMIsAFunction(value: &Value) -> Option<&Value>;
    fn LLVMIsALoadInst(value: &Value) -> Option<&Value>;
    fn LLVMGetEntryBasicBlock(function: &Value) -> &BasicBlock;
    fn LLVMGetNextBasicBlock(block: &BasicBlock) -> Option<&BasicBlock>;
    fn LLVMGetFirstInstruction(block: &BasicBlock) -> Option<&Value>;
    fn LLVMGetNextInstruction(instruction: &Value) -> Option<&Value>;
    fn LLVMInstructionEraseFromParent(instruction: &Value);
    fn LLVMPositionBuilderBefore<'ll>(builder: &llvm::Builder<'ll>, instruction: &'ll Value);
    fn LLVMGetVolatile(access: &Value) -> llvm::Bool;
}

/// Where two branches each end in a load of 128 bits, libNVVM may turn those into vectors and back for ever. So each
/// such load becomes two. The optimiser makes them too, so this comes after it has run.
pub(crate) unsafe fn split_wide_loads<'ll>(
    context: &'ll Context,
    functions: impl Iterator<Item = &'ll Value>,
) {
    let [half, whole] = [64, 128].map(|bits| llvm::LLVMIntTypeInContext(context, bits));
    let defined = functions.filter(|function| llvm::LLVMIsDeclaration(function) == llvm::False);
    let blocks = defined.flat_map(|function| {
        successors(Some(LLVMGetEntryBasicBlock(function)), |block| LLVMGetNextBasicBlock(block))
    });
    let all = blocks.flat_map(|block| {
        successors(LLVMGetFirstInstruction(block), |last| LLVMGetNextInstruction(last))
    });
    let loads = all.filter_map(|instruction| LLVMIsALoadInst(instruction));
    let loads: Vec<_> = loads.filter(|load| llvm::LLVMTypeOf(load) == whole).collect();
    let builder = llvm::LLVMCreateBuilderInContext(context);
    for load in loads {
        LLVMPositionBuilderBefore(builder, load);
        let start = llvm::LLVMGetOperand(load, 0);
        let space = llvm::LLVMGetPointerAddressSpace(llvm::LLVMTypeOf(start));
        let halves = llvm::LLVMBuildPointerCast(
            builder,
            start,
            llvm::LLVMPointerType(half, space),
            unnamed(),
        );
        let [low, high] = [(0, 16), (1, 8)].map(|(place, most_alignment)| {
            let index = llvm::LLVMConstInt(half, place, llvm::False);
            let place = llvm::LLVMBuildInBoundsGEP(builder, halves, &index, 1, unnamed());
            let part = llvm::LLVMBuildLoad(builder, place, unnamed());
            llvm::LLVMSetAlignment(part, llvm::LLVMGetAlignment(load).min(most_alignment));
            llvm::LLVMSetVolatile(part, LLVMGetVolatile(load));
            llvm::LLVMBuildZExt(builder, part, whole, unnamed())
        });
        let high = llvm::LLVMBuildShl(
            builder,
            high,
            llvm::LLVMConstInt(whole, 64, llvm::False),
            unnamed(),
        );
        llvm::LLVMReplaceAllUsesWith(load, llvm::LLVMBuildOr(builder, low, high, unnamed()));
        LLVMInstructionEraseFromParent(load);
    }
    llvm::LLVMDisposeBuilder(builder);
}

/// PTX must define a variable before its address is used, and libNVVM would not say which it could not.
pub(crate) unsafe fn refuse_rings<'ll>(sess: &Session, globals: impl Iterator<Item = &'ll Value>) {
    for global in globals {
        let (mut pending, mut seen) = (vec![global], HashSet::new());
        while let Some(user) = pending.pop() {
            for used in (0..LLVMGetNumOperands(user)).map(|index| llvm::LLVMGetOperand(user, index))
            {
                let name = || String::from_utf8_lossy(llvm::get_value_name(global));
                if used == global && name().starts_with("_ZN") {
                    let name = rustc_demangle::demangle(&name()).to_string();
                    let path = name.rsplit_once("::").map_or(&name[..], |(path, _hash)| path);
                    sess.fatal(&format!(
                        "the static `{path}` leads back to itself, which PTX forbids"
                    ));
                }
                if LLVMIsAFunction(used).is_none() && seen.insert(used) {
                    pending.push(used);
                }
            }
        }
    }
}
