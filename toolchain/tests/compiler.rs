//! What the kernel toolchain makes of small crates, as far as that shows with no GPU.

use std::fs;
use vecadd_build::internal::{Failure, Sources, compile};

/// The source starts on line 2.
fn compiled(source: &str) -> Result<Vec<String>, Failure> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("src"))?;
    let head = "#![no_std] #![feature(asm_experimental_arch)] use vecadd_device::prelude::*;";
    fs::write(folder.path().join("src/lib.rs"), format!("{head}\n{source}"))?;
    compile(&Sources::read(folder.path())?, folder.path())
}

/// A kernel that gives `x: T` to this expression.
fn kernel(name: &str, of: &str, expression: &str) -> String {
    format!(
        "kernel! {{ pub unsafe fn {name}(_thread: Thread, values: Output<{of}>) {{ \
         let x = *values.start(); *values.start() = ({expression}) as {of} }} }}\n"
    )
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn each_workaround_shows_in_the_ptx() {
    const TABLES: &str =
        "static LOW: [u32; 40_000] = [1; 40_000]; static HIGH: [u32; 2] = [7, 8];\n";
    const SHARED: &str = "{ let both = [shared![u32; 8], shared![u32; 8]]; \
                          both[0].set(1, x); both[1].set(1, 5); both[x as usize].get(1) }";
    // libNVVM would never end.
    const WIDE_LOADS: &str = "{ #[inline(never)] fn fill(all: &mut [i128; 3], x: u32) { all[x as usize % 3] = 9 } \
                              let mut all = [1, 2, 3]; let wide = values.start().cast::<i128>(); \
                              (if x < 5 { *wide } else { fill(&mut all, x); all[x as usize / 7 % 3] }) as f32 }";
    // The type, the Rust, what its PTX has, and what it has not.
    let cases = [
        ("i64", "(x >> 56) & 0xffff", "shr.s64", "bfe.u64"),
        ("i16", "x.wrapping_neg()", "mul.lo.s16", "neg.s16"),
        ("i16", "x.swap_bytes().saturating_sub(x)", "mad.lo.s16", "sub.s16"),
        ("i16", "x.wrapping_abs()", "min.u16", "abs.s16"),
        ("i32", "x.wrapping_abs().saturating_mul(-256)", "min.u32", "abs.s32"),
        ("f32", "x.min(1.0).max(0.0)", "max.f32", "min.f32"),
        ("f64", "x.min(1.0).max(0.0)", "max.f64", "min.f64"),
        ("f64", "if x < 0.0 { x } else { 0.0 }", "selp", "max.f64"),
        ("f32", "-x", "xor.b32", "neg.f32"),
        ("f64", "x.abs()", "and.b64", "abs.f64"),
        ("u32", "[&LOW[..], &HIGH][x as usize % 2][x as usize]", "HIGH", ".const"),
        ("u32", SHARED, "cvta.shared", ".const"),
        ("u64", "(u128::from(x) * u128::from(x)).leading_zeros()", "clz.b64", "trap"),
        ("u64", "(u128::from(x) << 60).checked_mul(x.into()).is_some()", "mul.hi.u64", "call"),
        ("u32", "x ^ (x >> 3)", "lop3.b32", "xor.b32"),
        ("i32", "x.wrapping_neg().max(x >> 1).max(9)", "prmt.b32", "call"),
        ("u32", "if (x as i32) < 77 { x * 24 } else { x | 5 }", "copy, 77", "call"),
        ("u32", WIDE_LOADS, "ld.v2.u64", "trap"),
        ("u32", "x + cuda_std::warp::lane_id()", "%laneid;", "%laneid\n"),
    ];
    let kernels =
        (0..).zip(cases).map(|(n, (of, rust, ..))| kernel(&format!("case_{n}"), of, rust));
    for ptx in compiled(&String::from_iter(kernels.chain([TABLES.into()]))).unwrap() {
        for (number, (_, rust, has, lacks)) in cases.iter().enumerate() {
            let entry = ptx.split_once(&format!(".entry case_{number}(")).unwrap().1;
            let entry = entry.split_once("\n}").unwrap().0;
            assert!(entry.contains(has) && !entry.contains(lacks), "{rust}: {entry}");
        }
    }
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn the_primitives_assemble_and_a_row_of_any_types_stays_in_registers() {
    let source = fs::read_to_string("../tests/primitives/kernels.rs").unwrap();
    for ptx in compiled(&format!("pub mod primitives {{\n{source}}}")).unwrap() {
        let entry = |name| {
            ptx.split_once(&format!(".entry {name}(")).unwrap().1.split_once("\n}").unwrap().0
        };
        let barriers = entry("share_structs").matches("bar.sync").count();
        assert_eq!(barriers, 1, "threads that wait at two copies of a barrier never meet");
        for name in
            ["tuned_of_structs", "general_of_structs", "tuned_swap_channels", "reduce_mix_bytes"]
        {
            assert!(
                entry(name).contains("ld.global.v") && !entry(name).contains(".local"),
                "{name}"
            );
        }
        // Its one array is the only pointer to global memory.
        assert_eq!(entry("swap_tiles").matches("cvta.to.global").count(), 1);
        assert!(entry("reverse_bytes").contains("ld.shared.u8"));
    }
}

#[track_caller]
fn assert_refused(source: &str, reasons: &[&str]) {
    let Err(refusal @ Failure::Rejected(_)) = compiled(source) else { panic!("{source}") };
    let refusal = refusal.to_string();
    assert!(reasons.iter().all(|reason| refusal.contains(reason)), "{refusal}");
    assert!(!refusal.contains("innocent") && !refusal.contains("Rust 1.63"), "{refusal}");
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn atomics_are_refused_at_their_line_if_a_kernel_reaches_them() {
    let uses = [
        "COUNT.load(Relaxed)",
        "{ COUNT.store(x, Relaxed); x }",
        "AtomicU32::new(x).fetch_add(1, Relaxed)",
        "COUNT.compare_exchange(x, 1, Relaxed, Relaxed).unwrap_or(0)",
        "{ fence(SeqCst); x }",
        "cuda_std::atomic::AtomicF32::new(1.0).fetch_add(1.0, Relaxed)",
    ];
    let kernels = (2..).zip(uses).map(|(line, rust)| kernel(&format!("line_{line}"), "u32", rust));
    let rest =
        "use core::sync::atomic::{*, Ordering::*}; static COUNT: AtomicU32 = AtomicU32::new(0);
                pub fn for_the_cpu_alone() -> u32 { COUNT.swap(1, Relaxed) }\n"
            .to_owned()
            + &kernel("innocent", "u32", "AtomicU32::new(x).into_inner()");
    compiled(&rest).unwrap();
    let reasons = Vec::from_iter((2..2 + uses.len()).flat_map(|line| {
        [format!("kernel `line_{line}`: atomic types are not"), format!("/src/lib.rs:{line}:")]
    }));
    let source = String::from_iter(kernels) + &rest;
    assert_refused(&source, &Vec::from_iter(reasons.iter().map(String::as_str)));
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn what_would_not_load_is_refused_with_the_kernels_name() {
    let rest = "extern \"C\" { fn absent(x: u32) -> u32; static ABSENT: u32; }
                #[inline(never)] fn deep(x: u32) -> u32 { unsafe { absent(x) } }\n"
        .to_owned()
        + &kernel("innocent", "u32", "x + 1");
    let tile = "{ let tile = shared![u32; 16_384]; tile.set(x as usize, x); tile.get(9) }";
    for (culprit, reason) in [
        ("#[transform] pub fn my_fault(x: u32) -> u32 { deep(x) }".into(), "`absent` is used"),
        (kernel("my_fault", "u32", "ABSENT"), "`ABSENT` is used, but nothing defines it"),
        (kernel("my_fault", "u32", tile), "the shared arrays take 65536 bytes"),
        (
            kernel("my_fault", "u32", "{ core::arch::asm!(\"griddepcontrol.wait;\"); x }"),
            "ptxas rejects `griddepcontrol.wait;` for sm_52",
        ),
    ] {
        assert_refused(&(culprit + &rest), &[&format!("in the kernel `my_fault`: {reason}")]);
    }
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn statics_in_a_ring_are_refused_by_name() {
    let ring = "struct Link(u32, &'static Link); static RING: Link = Link(1, &Link(2, &RING));\n";
    let walk = kernel("walk", "u32", "(0..x).fold(&RING, |link, _| link.1).0");
    assert_refused(&(walk + ring), &["the static `kernels::RING` leads back to itself"]);
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn two_declarations_of_one_name_are_refused() {
    let twins = "mod a { #[vecadd_device::transform] pub fn copy(x: f32) -> f32 { x } }
                 mod b { #[vecadd_device::transform(types = [f64])] pub fn copy<T>(x: T) -> T { x } }";
    assert_refused(twins, &["the_kernel_name_copy", "a name of its own", "/src/lib.rs:"]);
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn what_libnvvm_cannot_compile_is_refused_with_the_known_cause() {
    let sum = "[(0..x as u32 % 37).fold(5, |sum: i128, i| sum.wrapping_add(i as i128)), 9] == *values.start().cast::<[i128; 2]>()";
    assert_refused(&kernel("counted", "u64", sum), &["sums its counter in 128 bits"]);
}
