//! vecadd's addition to rustc_codegen_nvvm: what libNVVM lacks or gets wrong, in terms of what it has.

use crate::builder::Builder;
use crate::llvm::{self, Module, Value};
use rustc_codegen_ssa::common::IntPredicate::IntEQ;
use rustc_codegen_ssa::traits::{BaseTypeMethods, BuilderMethods, ConstMethods, MiscMethods};
use rustc_session::Session;
use rustc_span::{sym, Symbol};
use std::collections::HashSet;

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
