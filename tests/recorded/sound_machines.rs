//! Sound machines that look sick, and their sick relatives.
//!
//! The values of the first seven are from `nvidia-smi -q -x` on real nodes, in NVIDIA/k8s-test-infra
//! (Apache-2.0). The others are from reports and data sheets. None has speeds, so those are a usual
//! share of each peak.

use super::{alarms, finding, h200, judge, reading};
use crate::check::{Observations, Status};
use vecadd_arrays::{Exit, Name};

#[derive(Clone, Copy, PartialEq)]
enum Seat {
    Bare,
    Guest,
    C2c,
}
use Seat::*;

/// Name, seat, PCIe generation, lanes and most lanes, the memory's bus in bits and clock in MHz, the
/// multiprocessors' clock under load and at most, and the link's GB/s.
#[derive(Clone, Copy)]
struct Card(&'static str, Seat, u32, [u32; 2], [u32; 2], [u32; 2], f64);

/// The T4's clock is its base clock, to which the power cap may hold it.
const T4: Card = Card("Tesla T4", Guest, 3, [8, 16], [256, 5001], [585, 1590], 6.2);
const L40S: Card = Card("NVIDIA L40S", Guest, 4, [8, 16], [384, 9001], [2040, 2520], 12.5);
const A100: Card =
    Card("NVIDIA A100-SXM4-40GB", Guest, 4, [16, 16], [5120, 1215], [1095, 1410], 24.0);
const H100: Card =
    Card("NVIDIA H100 80GB HBM3", Guest, 5, [16, 16], [5120, 2619], [1980, 1980], 45.0);
const B200: Card = Card("NVIDIA B200", Guest, 5, [16, 16], [7680, 3996], [1965, 1965], 50.0);
const GB200: Card = Card("NVIDIA GB200", C2c, 5, [16, 16], [7936, 3996], [2062, 2062], 190.0);
const GB300: Card = Card("NVIDIA GB300", C2c, 6, [16, 16], [7936, 3996], [2070, 2070], 190.0);
const L4: Card = Card("NVIDIA L4", Guest, 4, [8, 16], [192, 6251], [795, 2040], 12.5);
const A10G: Card = Card("NVIDIA A10G", Guest, 4, [8, 16], [384, 6251], [1710, 1710], 12.5);
const GH200: Card = Card("NVIDIA GH200 480GB", C2c, 4, [1, 16], [6144, 2619], [1980, 1980], 290.0);
const H100_PCIE: Card =
    Card("NVIDIA H100 PCIe", Guest, 5, [16, 16], [5120, 1593], [1755, 1755], 45.0);
const H100_NVL: Card =
    Card("NVIDIA H100 NVL", Guest, 5, [16, 16], [6016, 2619], [1785, 1785], 45.0);
const RTX_3060: Card =
    Card("NVIDIA GeForce RTX 3060", Bare, 4, [16, 16], [192, 7501], [1777, 2100], 24.0);
const RTX_2080: Card =
    Card("NVIDIA GeForce RTX 2080", Bare, 3, [8, 16], [256, 7000], [1800, 2100], 6.2);
const P2000: Card = Card("Quadro P2000", Bare, 3, [8, 16], [160, 3504], [1600, 1721], 6.2);

impl Card {
    fn seen(self) -> Observations {
        let Self(
            name,
            seat,
            generation,
            [lanes, most_lanes],
            [bits, memory_mhz],
            [mhz, most_mhz],
            link,
        ) = self;
        h200(|gpu| {
            gpu.memory.bus_bits = bits;
            let peak = f64::from(bits * memory_mhz) / 4e3;
            let identity = gpu.identity.as_mut().unwrap();
            (identity.name, identity.peak_gb_per_s) = (Name::of(name), Some(peak));
            with_percent_of_peak(gpu, if gpu.memory.is_hbm() { 88.0 } else { 75.0 });
            let rates = gpu.figures.link.as_mut().unwrap();
            (rates.upload_gb_per_s, rates.download_gb_per_s) = (link, link);
            gpu.timeline.clear();
            for sample in gpu.under_memory_load.iter_mut().chain(&mut gpu.under_link_load) {
                (sample.pcie_generation, sample.pcie_width) = (Some(generation), Some(lanes));
                sample.sm_clock_mhz = Some(mhz);
            }
            reading(gpu, |it| {
                (it.max_pcie_generation, it.max_pcie_width) = (Some(generation), Some(most_lanes));
                (it.virtual_machine, it.c2c) = (Some(seat == Guest), Some(seat == C2c));
                (it.max_sm_clock_mhz, it.pcie_replays) = (Some(most_mhz), Some(174));
            });
        })
    }

    fn with_lanes(mut self, lanes: u32) -> Observations {
        self.6 *= f64::from(lanes) / f64::from(self.3[0]);
        self.3[0] = lanes;
        self.seen()
    }

    /// NVML then gives the slot's generation and lanes as the most.
    fn in_slot(mut self, generation: u32, lanes: u32) -> Observations {
        self.6 *= f64::from(lanes << generation) / f64::from(self.3[0] << self.2);
        (self.2, self.3) = (generation, [lanes; 2]);
        self.seen()
    }

    fn with_nvlinks(self, up: u32) -> Observations {
        self.answering_for(18, up)
    }

    fn answering_for(self, nvlinks: u32, up: u32) -> Observations {
        let mut gpu = self.seen();
        reading(&mut gpu, |it| (it.nvlinks, it.nvlinks_up) = (Some(nvlinks), Some(up)));
        gpu
    }
}

fn with_percent_of_peak(gpu: &mut Observations, percent: f64) {
    let peak = gpu.identity.as_ref().unwrap().peak_gb_per_s.unwrap();
    (gpu.figures.kernel_gb_per_s, gpu.figures.percent_of_peak) =
        (Some(peak * percent / 100.0), Some(percent));
}

#[track_caller]
fn assert_sound(gpus: impl IntoIterator<Item = Observations>) {
    judge(gpus, "--strict --min-link 50%", Exit::Success);
}

#[test]
fn each_passes_strictly_and_meets_half_of_its_links_peak() {
    let machines = [
        (T4, 1),
        (L40S, 1),
        (A100, 1),
        (H100, 8),
        (B200, 8),
        (GB200, 4),
        (GB300, 4),
        (L4, 4),
        (A10G, 4),
        (GH200, 1),
    ];
    for (card, count) in machines {
        assert_sound((0..count).map(|_| card.seen()));
    }
    assert_sound([T4.with_lanes(16)]);
    assert_sound([H100_PCIE, H100_PCIE, H100_NVL, H100_NVL].map(|card| card.with_nvlinks(12)));
    assert_eq!(
        finding(&judge([GH200.seen()], "", Exit::Success), "link_width").status,
        Status::Skip
    );
}

#[test]
fn cards_of_one_name_may_differ_in_their_buses_and_their_ecc() {
    let (mut narrow_memory, mut narrow_slot) = (RTX_3060, RTX_3060);
    narrow_memory.4[0] = 128;
    (narrow_slot.3, narrow_slot.6) = ([4, 4], 6.0);
    assert_sound([RTX_3060, narrow_memory, narrow_slot].map(Card::seen));
    let mut without_ecc = T4.seen();
    without_ecc.memory.has_ecc = false;
    with_percent_of_peak(&mut without_ecc, 88.0);
    assert_sound([T4.seen(), without_ecc]);
}

#[test]
fn a_link_that_is_narrower_than_its_twins_or_than_its_kinds_warns() {
    let narrow = "link_width warn configure";
    for gpu in [T4.with_lanes(4), H100.with_lanes(8), RTX_3060.with_lanes(1)] {
        assert_eq!(alarms(&judge([gpu], "--strict", Exit::Wrong)), [narrow]);
    }
    let twins = judge([L4.with_lanes(16), L4.seen()], "", Exit::Success);
    assert_eq!(alarms(&twins), ["", &format!("{narrow}, link_behind_peers warn configure")]);
    judge([T4.with_lanes(4)], "--min-link 50%", Exit::Wrong);
    for gpu in [H100.with_nvlinks(12), H100_NVL.with_nvlinks(8)] {
        assert_eq!(alarms(&judge([gpu], "--strict", Exit::Wrong)), ["nvlinks_down warn reset"]);
    }
}

#[test]
fn a_card_that_is_worse_than_its_twin_warns_whatever_its_own_maximum() {
    let (down, behind) = ("nvlinks_down warn reset", "link_behind_peers warn configure");
    let mut slow = H100;
    slow.6 = 12.0;
    for (worse, expected) in [
        (H100.with_nvlinks(0), down.into()),
        (H100.answering_for(12, 12), down.into()),
        (H100.seen(), down.into()),
        (H100.in_slot(3, 16), format!("link_generation warn configure, {down}, {behind}")),
        (H100.in_slot(5, 4), format!("link_width warn configure, {down}, {behind}")),
        (slow.seen(), format!("{down}, link_speed warn configure, {behind}")),
    ] {
        let report = judge([H100.with_nvlinks(18), worse], "--strict", Exit::Wrong);
        assert_eq!(alarms(&report), ["", &expected]);
    }
    assert_sound([H100.with_nvlinks(0), H100.with_nvlinks(0)]);
    assert_sound([H100.in_slot(4, 16), H100.in_slot(4, 16)]);
}

#[test]
fn on_a_desktop_board_only_a_link_that_is_slow_for_its_slot_counts() {
    assert_sound([RTX_2080, RTX_2080].map(Card::seen));
    assert_sound([P2000.seen()]);
    assert_sound([RTX_3060.seen(), RTX_3060.with_lanes(4), RTX_3060.in_slot(3, 8)]);
    let mut slow = RTX_2080;
    slow.6 = 3.0;
    let report = judge([RTX_2080, slow].map(Card::seen), "--strict", Exit::Wrong);
    assert_eq!(alarms(&report), ["", "link_behind_peers warn configure"]);

    let server = (0..8).map(|slot| RTX_3060.with_lanes(if slot == 0 { 8 } else { 16 }));
    assert!(alarms(&judge(server, "--strict", Exit::Wrong))[0].starts_with("link_width"));
}

#[test]
fn a_link_that_seems_faster_than_its_slot_condemns_no_twin() {
    let mut impossible = H100;
    impossible.6 = 200.0;
    assert_sound([H100, impossible].map(Card::seen));
}
