//! Names what differs between the set-ups of two runs.

use super::machine::{GpuState, Machine};

/// A GPU's clock moves by a step or two from run to run.
const SAME_CLOCK_WITHIN: f64 = 0.02;

/// A part's name, and how a machine has it. One that either run does not know is passed over.
type Part<'a> = (&'a str, &'a dyn Fn(&Machine) -> Option<String>);

fn differences(parts: &[Part], old: &Machine, new: &Machine) -> Vec<String> {
    let sentence = |(part, of): &Part| {
        let (was, is) = of(old).zip(of(new)).filter(|(was, is)| was != is)?;
        Some(format!("{part} was {was}, and is now {is}"))
    };
    parts.iter().filter_map(sentence).collect()
}

fn gpu_name(machine: &Machine) -> &str {
    machine.gpu.as_ref().map_or("none", |gpu| &gpu.name)
}

pub fn in_hardware(old: &Machine, new: &Machine) -> Vec<String> {
    let has_threads = old.cpu.threads.and(new.cpu.threads).is_some();
    let parts: [Part; _] = [
        ("the GPU", &|it| Some(gpu_name(it).into())),
        ("the CPU", &|it| Some(if has_threads { it.cpu.to_string() } else { it.cpu.name.clone() })),
    ];
    differences(&parts, old, new)
}

pub fn in_settings(old: &Machine, new: &Machine) -> Vec<String> {
    let is_same_model = gpu_name(old) == gpu_name(new);
    let clock = |machine: &Machine, of: fn(&GpuState) -> Option<u32>| {
        let [was, is] = [old, machine].map(|it| it.gpu_state.as_ref().and_then(of).map(f64::from));
        let is_same = (is? / was? - 1.0).abs() <= SAME_CLOCK_WITHIN;
        Some(format!("{} MHz", if is_same { was? } else { is? }))
    };
    let parts: [Part; _] = [
        ("the card", &|it| {
            Some(it.gpu.as_ref()?.uuid.clone()).filter(|uuid| is_same_model && !uuid.is_empty())
        }),
        ("the driver", &|it| it.driver.as_ref()?.version.clone()),
        ("the driver's CUDA", &|it| Some(it.driver.as_ref()?.cuda_version.clone())),
        ("ECC", &|it| Some(if it.gpu_state.as_ref()?.ecc { "on" } else { "off" }.into())),
        ("the cores' clock", &|it| clock(it, |state| state.sm_clock_mhz)),
        ("the memory's clock", &|it| clock(it, |state| state.memory_clock_mhz)),
        ("the power limit", &|it| {
            Some(format!("{:.0} W", it.gpu_state.as_ref()?.power_limit_watts?))
        }),
        ("vecadd", &|it| it.measured_by.clone()),
        ("the CPU loop's instruction set", &|it| Some(it.cpu.loop_instruction_set.clone())),
    ];
    differences(&parts, old, new)
}
