//! Who else is on a card. In a container, NVML lists only that container's processes.

use super::card::Card;
use super::raw;
use nvml_wrapper::Device;
use nvml_wrapper::error::NvmlError;

impl Card {
    fn our_part(&self) -> Result<&Device<'static>, NvmlError> {
        match &self.instance {
            Some(instance) => instance.as_ref().or(Err(NvmlError::NotSupported)),
            None if raw::is_under_wddm(&self.device) => Err(NvmlError::NotSupported),
            None => Ok(&self.device),
        }
    }

    /// A desktop's compositor and its browser are listed as computing too, so those that draw are left out.
    pub(super) fn computing_processes(&self) -> Result<Vec<u32>, NvmlError> {
        let part = self.our_part()?;
        let drawing = part.running_graphics_processes().unwrap_or_default();
        let ids = part.running_compute_processes()?.into_iter().map(|process| process.pid);
        Ok(ids.filter(|&id| drawing.iter().all(|process| process.pid != id)).collect())
    }

    /// This leaves out what the driver reserves for itself.
    pub(super) fn used_memory_bytes(&self) -> Result<u64, NvmlError> {
        Ok(self.our_part()?.memory_info()?.used)
    }

    pub(super) fn has_desktop(&self) -> Result<bool, NvmlError> {
        let is_drawn_on = self.device.running_graphics_processes().is_ok_and(|all| !all.is_empty());
        Ok(is_drawn_on || self.device.is_display_active()?)
    }
}
