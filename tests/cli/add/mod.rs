//! `vecadd add`. tests/numpy_oracle.py compares its results with NumPy's.

mod binary;
#[cfg(unix)]
mod linux;
mod output;
mod tables;
mod text;

/// A version 1 file, written without the product's help.
fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

/// 0, 1, 2 and so on, as u32.
fn ramp(len: u32) -> Vec<u8> {
    (0..len).flat_map(u32::to_le_bytes).collect()
}
