//! The fake's checks of PTX can fail, and the committed PTX passes them.

use crate::fake::Fake;
use crate::other_code::enter_context;
use serde_json::{Value, json};
use vecadd::ErrorKind;
use vecadd_host::gpu::open;
use vecadd_host::launch::Build;

const HOPPER: &str = include_str!("../../ptx/add_sm90.ptx");
const WAIT: &str = "griddepcontrol.wait;";

/// What the fake objects to in an overlapped launch of the tuned `u8` add from this PTX.
fn violations_with(ptx: &str) -> Value {
    let fake = Fake::new(json!({}));
    // SAFETY: the fake driver never runs the PTX.
    let gpu =
        unsafe { open(0, &[Build { ptx, capability: (9, 0), is_partial: false }], "") }.unwrap();
    let array = gpu.upload(&[1u8]).unwrap();
    let is_refused = gpu.add_arrays(&array, &array).is_err();
    let violations = fake.report()["violations"].clone();
    assert_eq!(is_refused, violations != json!([]));
    fake.configure(json!({}));
    violations
}

#[test]
fn every_kernel_that_may_overlap_waits_before_each_load_and_store() {
    let fake = Fake::new(json!({}));
    let kept =
        vecadd_kernels::entries().filter(|entry| HOPPER.contains(&format!(" {}(", entry.name)));
    let overlapping = Vec::from_iter(kept.filter(|entry| entry.may_overlap));
    assert!(overlapping.len() >= 24);
    for entry in overlapping {
        assert_eq!(fake.access_before_wait(HOPPER, &entry.name.to_string()), "");
    }
}

#[test]
fn every_element_wise_kernel_stores_its_packs_whole() {
    let kernels = [("tuned_", 1..=1), ("paired_", 3..=3), ("general_", 1..=3)];
    let mut checked = 0;
    for entry in HOPPER.split(".entry ").skip(1) {
        for (_, paths) in kernels.iter().filter(|(kernel, _)| entry.starts_with(kernel)) {
            assert!(paths.contains(&entry.matches("st.global.v2.b64").count()), "{}", &entry[..20]);
            checked += 1;
        }
    }
    assert_eq!(checked, 3 * 14);
}

#[test]
fn half_floats_are_added_in_pairs_where_the_target_can_and_nothing_is_fused() {
    for (ptx, has_packed) in [
        (include_str!("../../ptx/add.ptx"), [false, false]),
        (include_str!("../../ptx/add_sm60.ptx"), [true, false]),
        (include_str!("../../ptx/add_sm80.ptx"), [true, true]),
        (HOPPER, [true, true]),
    ] {
        assert_eq!(
            ["add.rn.f16x2", "fma.rn.bf16x2"].map(|instruction| ptx.contains(instruction)),
            has_packed
        );
        // With no rounding named, the driver's compiler would be free to fuse them.
        let fusable = ["fma.rn.f32", "fma.rn.f64", "mul.f32", "mul.f64", "add.f32", "add.f64"];
        assert_eq!(fusable.into_iter().find(|instruction| ptx.contains(instruction)), None);
    }
}

#[test]
fn the_fake_notices_each_way_to_touch_memory_before_the_wait() {
    assert_eq!(violations_with(HOPPER), json!([]));
    for (replacement, culprit) in [
        (String::new(), "ld.global"),
        (format!("@%p1 {WAIT}"), "ld.global"),
        (format!("@%p1 bra PAST;\n{WAIT}\nPAST:"), "ld.global"),
        (format!("ld.global.u32 %r1, [%rd1];\n{WAIT}"), "ld.global.u32"),
        (format!("@%p1 st.global.u32 [%rd1], %r1;\n{WAIT}"), "st.global.u32"),
        (format!("{{ st.u32 [%rd1], %r1; }}\n{WAIT}"), "st.u32"),
    ] {
        let said = violations_with(&HOPPER.replace(WAIT, &replacement)).to_string();
        assert!(
            said.contains("without waiting") && said.contains(culprit),
            "{replacement}: {said}"
        );
    }
}

#[test]
fn ptx_whose_parameters_are_not_the_declarations_is_refused_when_it_is_loaded() {
    let _fake = Fake::new(json!({}));
    for (from, to, sizes) in [
        ("tuned_u8_add(", "tuned_u8_add(.param .u64 extra,", "[8, 16, 16, 16, 48]"),
        ("tuned_u8_add_param_0[16]", "tuned_u8_add_param_0[8]", "[8, 16, 16, 48]"),
    ] {
        // SAFETY: the fake driver never runs the PTX.
        let error = unsafe { vecadd::open_gpu_with_ptx(0, &HOPPER.replace(from, to)) }.unwrap_err();
        let expected = format!(
            "tuned_u8_add takes parameters of {sizes} bytes, \
             but is declared with parameters of [16, 16, 16, 48] bytes"
        );
        assert_eq!(error.kind(), ErrorKind::InvalidPtx);
        assert!(error.to_string().contains(&expected), "{error}");
    }
}

/// It launches past the library, whose own check would come first.
#[test]
fn the_fake_notices_a_missing_argument_and_one_of_a_wrong_size() {
    let narrowed = HOPPER.replace("tuned_u8_add_param_0[16]", "tuned_u8_add_param_0[8]");
    let (empty, null) = ([0usize; 6], std::ptr::null::<usize>());
    for (ptx, last, breach) in [
        (HOPPER, null, "tuned_u8_add was given no argument 3"),
        (
            &narrowed,
            empty.as_ptr(),
            "tuned_u8_add takes arguments of [8, 16, 16, 48] bytes, unlike its declaration",
        ),
    ] {
        let fake = Fake::new(json!({}));
        let (_gpu, _context) = (vecadd::open_gpu(0).unwrap(), enter_context(0));
        let module = cust::module::Module::from_ptx(ptx, &[]).unwrap();
        let function = module.get_function("tuned_u8_add").unwrap().to_raw();
        let list = [empty.as_ptr(), empty.as_ptr(), empty.as_ptr(), last];
        // SAFETY: there is a pointer for each parameter, and the fake checks for null.
        let code = unsafe {
            cuda!(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, null, list.as_ptr(), null))
        };
        assert_eq!((code, &fake.report()["violations"]), (1, &json!([breach])));
        drop((module, _context, _gpu));
        fake.configure(json!({}));
    }
}
