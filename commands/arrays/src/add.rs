//! The library's add, of a type that is chosen at run time. With no `a`, it adds in place.

use bytemuck::{cast_slice, cast_slice_mut};
use vecadd_host::element::Dtype;
use vecadd_host::probe::{cast_view, cast_view_mut};
use vecadd_host::{Adder, DeviceView, DeviceViewMut, Gpu, Result, with_dtype};

pub fn on_slices(
    adder: &impl Adder,
    dtype: Dtype,
    a: Option<&[u8]>,
    b: &[u8],
    out: &mut [u8],
) -> Result<()> {
    with_dtype!(dtype, T => match a {
        Some(a) => adder.add_into::<T>(cast_slice(a), cast_slice(b), cast_slice_mut(out)),
        None => adder.add_in_place::<T>(cast_slice_mut(out), cast_slice(b)),
    })
}

pub fn on_views(
    gpu: &Gpu,
    dtype: Dtype,
    a: Option<DeviceView<u8>>,
    b: DeviceView<u8>,
    out: DeviceViewMut<u8>,
) -> Result<()> {
    with_dtype!(dtype, T => match a {
        Some(a) => gpu.add_arrays_into::<T>(cast_view(a), cast_view(b), cast_view_mut(out)),
        None => gpu.add_arrays_in_place::<T>(cast_view_mut(out), cast_view(b)),
    })
}
