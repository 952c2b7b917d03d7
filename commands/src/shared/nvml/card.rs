//! Finds the card that a CUDA device is, or is a part of.

use nvml_wrapper::enum_wrappers::device::Clock;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, Nvml};

pub struct Card {
    pub(super) device: Device<'static>,
    /// Our own part of it, if it is partitioned with MIG. Only the processes there concern us.
    pub(super) instance: Option<Result<Device<'static>, NvmlError>>,
}

impl Card {
    /// CUDA and NVML number the cards differently, so it goes by these.
    pub fn find(nvml: &'static Nvml, uuid: &str, pci_address: &str) -> Result<Self, NvmlError> {
        let (by_uuid, by_address) =
            (nvml.device_by_uuid(uuid), || nvml.device_by_pci_bus_id(pci_address));
        Ok(match by_uuid {
            instance if uuid.starts_with("MIG-") => {
                Self { device: by_address()?, instance: Some(instance) }
            }
            Err(NvmlError::NotFound) => Self { device: by_address()?, instance: None },
            device => Self { device: device?, instance: None },
        })
    }

    /// Of the multiprocessors, and of the memory.
    pub fn highest_clocks_mhz(&self) -> [Option<u32>; 2] {
        [Clock::SM, Clock::Memory].map(|clock| self.device.max_clock_info(clock).ok())
    }

    pub fn power_limit_watts(&self) -> Option<f64> {
        self.device.enforced_power_limit().ok().map(watts)
    }
}

pub(super) fn watts(milliwatts: u32) -> f64 {
    f64::from(milliwatts) / 1e3
}
