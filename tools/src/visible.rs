//! Which GPUs this process can see.

use vecadd_host::internal::gpu_info;

/// That GPU if it exists, or all the visible ones.
pub fn ordinals(only: Option<usize>) -> vecadd_host::Result<Vec<usize>> {
    match only {
        Some(ordinal) => gpu_info(ordinal).map(|_| vec![ordinal]),
        None => Ok((0..vecadd_host::gpu_count()?).collect()),
    }
}

/// The driver ends `CUDA_VISIBLE_DEVICES` at its first bad entry, and says nothing.
pub fn unseen_gpus(visible: usize) -> Option<String> {
    let list = std::env::var("CUDA_VISIBLE_DEVICES").ok()?;
    let entry = list.split(',').map(str::trim).nth(visible)?;
    // -1 ends a list on purpose, and a process may be shown only one MIG instance.
    let is_meant = entry.is_empty() || entry.starts_with('-') || entry.starts_with("MIG-");
    (!is_meant).then(|| {
        format!(
            "CUDA_VISIBLE_DEVICES={list:?} names {entry:?}, which the driver does not have\n  \
             compare it with nvidia-smi -L; if a card has gone, look for Xid lines in dmesg"
        )
    })
}
