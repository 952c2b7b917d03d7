//! The header of a .npy file.

use proptest::prelude::*;
use vecadd_arrays::files::npy::{LONGEST_HEADER, header, parse, read_header};
use vecadd_arrays::files::{ArrayType, Shape};

#[test]
fn headers_of_python_2_and_of_other_writers_are_read() {
    let layout = parse(r#"{"shape":(3L,4L),"fortran_order":True,"descr":">c8"}"#).unwrap();
    assert_eq!(layout.array_type.to_string(), "complex64");
    assert!(layout.shape.0 == [3, 4] && layout.is_big_endian && layout.is_fortran);
}

#[test]
fn hostile_headers_are_refused_without_exhausting_the_stack() {
    for filler in ["(", "[", "{", "-", "1+", "9", "'", "(),", " ", ",", "1 "] {
        let shape = filler.repeat(LONGEST_HEADER / filler.len());
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape},)}}");
        assert!(parse(&header).is_err_and(|why| why.len() < 200), "{filler}");
    }
}

proptest! {
    #![proptest_config(crate::fixed_cases(6, 2000))]

    #[test]
    fn a_damaged_header_is_refused_or_describes_an_addressable_array(
        damage in prop::collection::vec((0..128usize, prop_oneof![any::<u8>(), b'\''..b':']), 1..4),
    ) {
        let mut bytes = header(ArrayType::COMPLEX128, &Shape(vec![70_000_000_000, 30_000, 1]), true);
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Ok((layout, start)) = read_header(&bytes[..]) {
            prop_assert!(start <= 128);
            prop_assert!(layout.shape.len().checked_mul(layout.array_type.size()).is_some());
        }
    }
}
