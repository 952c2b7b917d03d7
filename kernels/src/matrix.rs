//! The add of two row-major matrices, with threads laid out in two dimensions.

use vecadd_device::{kernel, Input, Output, Scalar, Thread};

kernel! {
    /// `out[row][column] = a[row][column] + b[row][column]`. It strides in both directions, since a
    /// grid is at most 65,535 blocks high.
    ///
    /// Each input must be the output, or not overlap it.
    pub unsafe fn matrix<T: Scalar>(
        thread: Thread,
        a: Input<T>,
        b: Input<T>,
        out: Output<T>,
        rows: usize,
        columns: usize,
    ) {
        let mut row = thread.row();
        while row < rows {
            let mut column = thread.column();
            while column < columns {
                let i = row * columns + column;
                // SAFETY: no other thread has this row and column.
                unsafe { out.set(i, T::sum(a.get(i), b.get(i))) };
                column += thread.column_count();
            }
            row += thread.row_count();
        }
    }
    types: [f16, bf16, f32, f64, u8, u16, u32, u64],
}
