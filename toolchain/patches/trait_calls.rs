//! vecadd's addition to rustc_codegen_nvvm: it lists the calls that a newer Rust might give to a method of its own.
//!
//! vecadd-build asks the host's Rust about each, in `src/trait_calls.rs`.

use rustc_hir::HirId;
use rustc_infer::infer::TyCtxtInferExt;
use rustc_middle::ty::fold::{BottomUpFolder, TypeFoldable};
use rustc_middle::ty::print::with_no_trimmed_paths;
use rustc_middle::ty::{self, AssocItem, Ty, TyCtxt};
use rustc_span::def_id::LocalDefId;
use rustc_span::{sym, DUMMY_SP};
use rustc_trait_selection::traits::type_known_to_meet_bound_modulo_regions;
use std::collections::BTreeSet;
use std::sync::Mutex;

/// They are found with the types, and written with the PTX.
static RECORDS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Notes each `value.item()` and `Type::item` that stands for an item of one of the crate's own traits.
pub(crate) fn note(tcx: TyCtxt<'_>) {
    for body in tcx.hir().body_owners() {
        let types = tcx.typeck(body);
        for (&local_id, found) in types.type_dependent_defs().iter() {
            let item = match *found {
                Ok((_, item)) if item.is_local() && tcx.trait_of_item(item).is_some() => item,
                _ => continue,
            };
            let (call, item) =
                (HirId { owner: types.hir_owner, local_id }, tcx.associated_item(item));
            if let Some(of) = stand_in(tcx, body, types.node_substs(call).type_at(0)) {
                let start = tcx.hir().span(call).source_callsite().lo();
                let place = tcx.sess.source_map().lookup_char_pos(start);
                let is_method_call = matches!(tcx.hir().get(call), rustc_hir::Node::Expr(call)
                    if matches!(call.kind, rustc_hir::ExprKind::MethodCall(..)));
                let receiver = if is_method_call { receiver_of(tcx, item) } else { "" };
                let file = place.file.name.prefer_local().to_string();
                let fields = [
                    item.ident(tcx).to_string(),
                    receiver.into(),
                    of,
                    format!("{file}:{}:{}", place.line, place.col.0 + 1),
                ];
                let fields = fields.map(|field| field.escape_default().to_string()).join("\t");
                RECORDS.lock().unwrap().push(format!("// vecadd: call\t{fields}\n"));
            }
        }
    }
}

pub(crate) fn after(mut ptx: Vec<u8>) -> Vec<u8> {
    ptx.retain(|&byte| byte != 0);
    let records: BTreeSet<_> = RECORDS.lock().unwrap().drain(..).collect();
    ptx.extend(records.iter().flat_map(|record| record.bytes()));
    ptx
}

fn receiver_of(tcx: TyCtxt<'_>, method: &AssocItem) -> &'static str {
    match tcx.fn_sig(method.def_id).skip_binder().inputs()[0].kind() {
        ty::Ref(_, _, rustc_hir::Mutability::Mut) => "&mut self",
        ty::Ref(..) => "&self",
        _ => "self",
    }
}

/// A type that has the same methods from Rust's library, and that any crate can name. `None` if it has none.
fn stand_in<'tcx>(tcx: TyCtxt<'tcx>, body: LocalDefId, of: Ty<'tcx>) -> Option<String> {
    let is_of_library = |of: Ty<'tcx>| match of.kind() {
        ty::Adt(adt, _) => matches!(tcx.crate_name(adt.did().krate), sym::core | sym::alloc),
        ty::Array(..) | ty::Slice(_) | ty::Str | ty::RawPtr(_) | ty::Ref(..) | ty::Tuple(_) => true,
        _ => of.is_primitive(),
    };
    let nameable = tcx.erase_regions(of).fold_with(&mut BottomUpFolder {
        tcx,
        ty_op: |part| if is_of_library(part) { part } else { tcx.types.u8 },
        lt_op: |lifetime| lifetime,
        ct_op: |len| match len.kind() {
            ty::ConstKind::Value(_) => len,
            _ => ty::Const::from_usize(tcx, 1),
        },
    });
    let is_iterator = tcx.get_diagnostic_item(sym::Iterator).map_or(false, |iterator| {
        tcx.infer_ctxt().enter(|inference| {
            let bounds = tcx.param_env(body);
            type_known_to_meet_bound_modulo_regions(&inference, bounds, of, iterator, DUMMY_SP)
        })
    });
    if is_iterator && nameable != tcx.erase_regions(of) {
        return Some("core::iter::Empty<u8>".into());
    }
    is_of_library(of).then(|| with_no_trimmed_paths!(nameable.to_string()))
}
