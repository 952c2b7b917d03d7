//! Every number of NVIDIA's Xid catalog, by its column "Resolution Bucket (Immediate Action)" of October 2025.

use super::{alarms, h200, judge, reading};
use vecadd_arrays::Exit;

const RESET: &str = "hardware_xid fail reset";
const SUSPECT: &str = "suspect_xid warn reset";

/// The bucket, our alarm, and the numbers.
const CATALOG: [(&str, &str, &str); 12] = [
    ("RESET_GPU", RESET, "46 62 64 95 109 110 119 120 136 140 143 155 156 158"),
    ("WORKFLOW_XID_48, WORKFLOW_NVLINK_ERR", RESET, "48 74"),
    ("RESTART_BM, RESTART_VM", "hardware_xid fail reboot", "79 151"),
    ("CHECK_MECHANICALS, UPDATE_SWFW", "hardware_xid fail configure", "54 78"),
    ("WORKFLOW_NVLINK5_ERR, CHECK_UVM", SUSPECT, "144-150 159"),
    (
        "CONTACT_SUPPORT",
        SUSPECT,
        "1-7 9 10 12 15-24 26-30 33-36 42 47 49-53 55-59 61 65 73 81 87 90 91",
    ),
    ("CONTACT_SUPPORT", SUSPECT, "111-118 122-125 138 142"),
    ("none, for an error", SUSPECT, "166-172"),
    ("none, for news of power smoothing", "", "162-165"),
    (
        "RESTART_APP",
        "",
        "8 11 13 25 31 32 39-41 60 68-72 75-77 80 82-86 88 89 94 96-105 126-135 139",
    ),
    ("IGNORE", "", "14 37 38 43 44 63 66 67 92 93 106-108 121 137 141 152 153 157 160 161"),
    ("WORKFLOW_XID_45, XID_154", "", "45 154"),
];

fn alarms_of(xids: &[u64], exit: Exit) -> String {
    let gpu = h200(|gpu| reading(gpu, |it| it.xids = Some(xids.into())));
    alarms(&judge([gpu], "", exit)).concat()
}

#[test]
fn each_gets_the_catalogs_gravity_and_action() {
    let mut all = Vec::new();
    for (bucket, alarm, numbers) in CATALOG {
        let exit = if alarm.contains("fail") { Exit::Failed } else { Exit::Success };
        for (first, last) in numbers.split(' ').map(|it| it.split_once('-').unwrap_or((it, it))) {
            for xid in first.parse().unwrap()..=last.parse().unwrap() {
                assert_eq!(alarms_of(&[xid], exit), alarm, "{xid}, {bucket}");
                all.push(xid);
            }
        }
    }
    all.sort();
    assert_eq!(all, Vec::from_iter(1..=172));
}

#[test]
fn a_newer_one_warns_and_the_gravest_of_several_gives_the_action() {
    assert_eq!(alarms_of(&[185], Exit::Success), SUSPECT);
    assert_eq!(alarms_of(&[13, 48, 79], Exit::Failed), "hardware_xid fail reboot");
}
