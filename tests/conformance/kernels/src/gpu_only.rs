//! Parts of cuda_std, which the CPU cannot run. There, each case says what it should give.

macro_rules! gpu_or_cpu {
    ($on_gpu:expr, $on_cpu:expr) => {{
        #[cfg(target_os = "cuda")]
        let value = $on_gpu;
        #[cfg(not(target_os = "cuda"))]
        let value = $on_cpu;
        value
    }};
}

cases! { gpu_only |v, _thread|
    lane: gpu_or_cpu!(cuda_std::warp::lane_id() as usize, v.row % 32) + v.row;
    threads_counted: gpu_or_cpu!(cuda_std::thread::sync_threads_count(v.row as u32 % 2), 32) as usize + v.row;
    base_two: gpu_or_cpu!(cuda_std::GpuFloat::log2((3u64 << v.up_to(0, 40)) as f64) as usize, v.up_to(0, 40) + 1);
}
