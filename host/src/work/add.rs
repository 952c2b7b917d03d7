//! The add: an element-wise function like any other, which also has two plainer kernels.

use super::operation::{Applied, Operation, kernel_arrays};
use crate::base::{DevicePointer, Dtype, Element, HostPointer, Result};
use crate::launch::{BoundLaunch, Kernel, LaunchContext, Operands, ValidLaunch};
use crate::with_dtype;
use vecadd_kernels::{add::add, matrix::matrix, simple::simple};

struct Add<T: Element>(Applied<add, T, 2>);

/// The add of this type. It is not generic, so that users' crates need not compile its loops again.
#[inline(never)]
pub fn operation(dtype: Dtype) -> &'static dyn Operation {
    with_dtype!(dtype, T => const { &Add::<T>(Applied::with(())) })
}

impl<T: Element> Operation for Add<T> {
    fn bind(
        &self,
        launch: &ValidLaunch,
        operands: Operands<DevicePointer>,
        context: LaunchContext,
    ) -> Result<BoundLaunch> {
        let (([a, b], out), len) = (kernel_arrays::<T::VecaddInKernel, 2>(operands), operands.len);
        match launch.kernel() {
            Kernel::Tuned => self.0.bind(launch, operands, context),
            Kernel::Simple => {
                Ok(BoundLaunch::new::<simple, _>(launch.fit_threads(len), (a, b, out))
                    .with_threads(len))
            }
            Kernel::Matrix { columns } => {
                let (rows, geometry) = launch.fit_matrix(len, columns)?;
                Ok(BoundLaunch::new::<matrix, _>(geometry, (a, b, out, rows, columns))
                    .with_area(rows, columns))
            }
        }
    }

    unsafe fn run_on_cpu(&self, operands: Operands<HostPointer>, streaming: bool) {
        // SAFETY: the caller guarantees that the operands are valid.
        unsafe { self.0.run_on_cpu(operands, streaming) }
    }
}
