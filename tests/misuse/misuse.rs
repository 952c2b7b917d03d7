//! Misuse that the types rule out, pinned with the compiler's own words.

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
