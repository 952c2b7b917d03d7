//! The crate `alloc`, which rests on the GPU's `malloc`.

use crate::bits::digest;
use crate::opaque;
use alloc::{boxed::Box, rc::Rc, vec::Vec};

#[repr(align(64))]
struct Aligned(u32);

cases! { heap |v, _thread|
    a_vector: {
        let mut values = Vec::from_iter(v.i16);
        values.insert(v.up_to(0, 4), 7);
        values.remove(v.up_to(1, 4));
        values.sort();
        digest(values)
    };
    an_aligned_box: {
        let boxed = opaque(Box::new(Aligned(v.u32[0])));
        (boxed.0, &*boxed as *const Aligned as usize % 64)
    };
    counted_references: {
        let first = Rc::new(v.u64[0]);
        let _second = opaque((v.i8[0] < 0).then(|| first.clone()));
        (*first, Rc::strong_count(&first))
    };
}
