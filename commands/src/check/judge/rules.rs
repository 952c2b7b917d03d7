//! Every check that the gate makes. Their kinds are lasting, and docs/ci.md lists them.

use crate::check::finding::Action::{Configure, Reboot, Replace, Reset, Retry};
use crate::check::finding::Rule;
use vecadd_arrays::Exit::{Failed, NoGpu, Success as Warning, Wrong};
use vecadd_platform::with_system_log;

macro_rules! rules {
    ($($name:ident $kind:literal $exit:ident $action:ident $advice:expr;)*) => {
        $(pub const $name: Rule = Rule { kind: $kind, exit: $exit, action: $action, advice: $advice };)*
        pub const ALL: &[Rule] = &[$($name),*];
    };
}

const RESET_IT: &str = "stop its work and reset it with nvidia-smi -r, or reboot";
const REPLACE_IT: &str = "take the card out of service, and have it replaced";
const SLOW: &str =
    "see whether nvidia-smi shows other work, a lowered clock, or a power or heat limit";
const RESEAT: &str =
    "reseat the card and its riser, and look at the slot's setting in the firmware";

rules! {
    GPU_COUNT "gpu_count" NoGpu Reboot with_system_log!("compare nvidia-smi -L with the cards that are fitted, and ");
    UNCHECKED_GPU "unchecked_gpu" Warning Configure "give CUDA_VISIBLE_DEVICES one instance at a time";
    STUB_ON_PATH "stub_on_path" Warning Configure "vecadd itself is not affected";
    NVML "nvml" Warning Configure "see whether nvidia-smi works, and whether its library is of the driver's version";

    WRONG_RESULTS "wrong_results" Wrong Replace "the GPU corrupts data: take it out of service";
    MEMORY_FLOOR "memory_floor" Wrong Retry SLOW;
    LINK_FLOOR "link_floor" Wrong Configure RESEAT;
    LOW_FLOOR "low_floor" Warning Configure "a share of the peak is written with a %, as in 70%";
    MEMORY_SPEED "memory_speed" Warning Reset SLOW;
    IMPOSSIBLE_SPEED "impossible_speed" Warning Reset "its timer or its driver is wrong, so none of its speeds can be trusted";
    MEMORY_BEHIND_PEERS "memory_behind_peers" Warning Reset SLOW;
    LINK_SPEED "link_speed" Warning Configure "look for other traffic on the link, and at the IOMMU's and the PCIe switch's settings";
    LINK_BEHIND_PEERS "link_behind_peers" Warning Configure RESEAT;
    SOAK_COVERAGE "soak_coverage" Warning Retry "another process may have taken memory meanwhile";
    SOAK_SAG "soak_sag" Warning Configure "look at the temperature and the slowdowns in the soak's timeline";

    GPU_LOST "gpu_lost" Failed Reboot "reboot; if it happens again, reseat or replace the card";
    RECOVERY_ACTION "recovery_action" Failed Reset "nvidia-smi -q names the action";
    ROW_REMAP_PENDING "row_remap_pending" Failed Reset RESET_IT;
    ROW_REMAP_FAILED "row_remap_failed" Failed Replace REPLACE_IT;
    PAGE_RETIREMENT_PENDING "page_retirement_pending" Failed Reset RESET_IT;
    PAGE_RETIREMENT_FAILED "page_retirement_failed" Failed Replace REPLACE_IT;
    REPAIR_PENDING "repair_pending" Failed Reset RESET_IT;
    UNREPAIRABLE_MEMORY "unrepairable_memory" Failed Replace REPLACE_IT;
    SRAM_THRESHOLD "sram_threshold" Failed Replace REPLACE_IT;
    UNCORRECTABLE_ERRORS "uncorrectable_errors" Failed Reset RESET_IT;
    HARDWARE_XID "hardware_xid" Failed Reset with_system_log!("NVIDIA's Xid catalog says what it means; for the driver's report, ");
    SUSPECT_XID "suspect_xid" Warning Reset with_system_log!("NVIDIA's Xid catalog says which of these need a reset; for the driver's report, ");
    OLD_UNCORRECTABLE_ERRORS "old_uncorrectable_errors" Warning Reset "a reset clears the count; replace the card if it keeps rising";
    CORRUPT_INFOROM "corrupt_inforom" Warning Replace "the card may no longer record its own faults";
    THERMAL_SLOWDOWN "thermal_slowdown" Warning Configure "look at its fans, its heat sink and the air around it";
    HARDWARE_SLOWDOWN "hardware_slowdown" Warning Configure "look at its power cables and the power supply";
    LOW_CLOCK "low_clock" Warning Configure "nvidia-smi -q -d PERFORMANCE says why; nvidia-smi -rgc lifts a locked clock";
    LINK_WIDTH "link_width" Warning Configure RESEAT;
    LINK_GENERATION "link_generation" Warning Configure RESEAT;
    LINK_REPLAYS "link_replays" Warning Configure RESEAT;
    NVLINKS_DOWN "nvlinks_down" Warning Reset "nvidia-smi nvlink -s shows which";
    OTHER_PROCESSES "other_processes" Warning Retry "they take memory and time from the job; nvidia-smi on the host names them";
}
