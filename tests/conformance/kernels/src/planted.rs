//! Cases that differ on purpose, and in one row alone.

const IS_ON_GPU: bool = cfg!(target_os = "cuda");

cases! { planted |v, _thread|
    a_fault: v.u8[usize::from(IS_ON_GPU && v.row == 77) * 4];
    a_wrong_bit: v.u64[0] ^ u64::from(IS_ON_GPU && v.row == 16_383) << 63;
}
