//! Ranks the GPUs of each model, and finds what is usual for it.

use super::hosts::{Host, Sighting};
use crate::check::{MOST_PERCENT_OF_PEAK, most_link_gb_per_s};
use serde::Serialize;
use std::collections::BTreeMap;
use vecadd_arrays::{Name, measure};

/// GPUs that should be equally fast: of one name, peak and setting of ECC.
#[derive(Serialize)]
pub struct Model {
    pub name: Name,
    pub peak_gb_per_s: Option<f64>,
    pub ecc: bool,
    /// What the fastest tenth have reached. Many slow GPUs cannot hide each other, nor one odd one condemn all.
    pub usual_gb_per_s: Option<f64>,
    pub usual_link_gb_per_s: Option<f64>,
    pub usual_driver: Option<String>,
    /// The fastest first.
    pub gpus: Vec<RankedGpu>,
}

#[derive(Serialize)]
pub struct RankedGpu {
    pub uuid: Option<String>,
    #[serde(flatten)]
    pub latest: Reading,
    /// The oldest first.
    pub earlier: Vec<Reading>,
}

#[derive(Serialize)]
pub struct Reading {
    pub file: Name,
    pub host: Name,
    pub ordinal: usize,
    pub time: Option<String>,
    pub passed: bool,
    pub driver: Option<String>,
    pub kernel_gb_per_s: Option<f64>,
    /// Up and back down.
    pub link_gb_per_s: Option<f64>,
    /// Whether other speeds can be held to these. One over its peak shows a broken timer.
    #[serde(skip)]
    is_a_mark: bool,
    /// Its speeds then depend on the card's other users.
    #[serde(skip)]
    pub(super) is_vgpu: bool,
}

impl Reading {
    fn of((report, gpu): Sighting) -> Self {
        let most = gpu.peak_gb_per_s.map_or(f64::MAX, |peak| peak * MOST_PERCENT_OF_PEAK / 100.0);
        let link_gb_per_s = gpu
            .upload_gb_per_s
            .zip(gpu.download_gb_per_s)
            .map(|(up, down)| measure::there_and_back(up, down));
        let is_over_peak =
            gpu.kernel_gb_per_s.zip(gpu.peak_gb_per_s).is_some_and(|(speed, peak)| speed > peak)
                || link_gb_per_s > Some(most_link_gb_per_s(gpu.slot()));
        Self {
            file: report.file.clone(),
            host: report.host.clone(),
            ordinal: gpu.ordinal,
            time: report.time.clone(),
            passed: gpu.passed,
            driver: report.driver_version().cloned(),
            kernel_gb_per_s: gpu.kernel_gb_per_s.filter(|&speed| speed > 0.0 && speed <= most),
            link_gb_per_s,
            is_a_mark: !is_over_peak && !gpu.is_vgpu(),
            is_vgpu: gpu.is_vgpu(),
        }
    }
}

impl RankedGpu {
    pub fn speeds(&self) -> impl Iterator<Item = f64> {
        self.earlier.iter().chain([&self.latest]).filter_map(|reading| reading.kernel_gb_per_s)
    }

    /// The best that it has given of this speed.
    pub(super) fn best(&self, speed: fn(&Reading) -> Option<f64>) -> Option<f64> {
        let marks = self.earlier.iter().chain([&self.latest]).filter(|reading| reading.is_a_mark);
        marks.filter_map(speed).reduce(f64::max)
    }
}

pub(super) fn rank(hosts: &[Host]) -> Vec<Model> {
    let mut models = BTreeMap::<_, Vec<RankedGpu>>::new();
    let gpus = hosts.iter().flat_map(|host| host.gpus().map(move |latest| (host, latest)));
    for (host, latest @ (_, gpu)) in gpus.filter(|(_, (_, gpu))| gpu.uuid.is_some()) {
        let key = (&gpu.name, gpu.peak_gb_per_s.map(f64::to_bits), gpu.has_ecc());
        // A card's speeds from before ECC was turned on are no mark for it.
        let alike = host.earlier(gpu).filter(|(_, then)| then.has_ecc() == gpu.has_ecc());
        let (uuid, earlier) = (gpu.uuid.clone(), alike.map(Reading::of).collect());
        models.entry(key).or_default().push(RankedGpu {
            uuid,
            latest: Reading::of(latest),
            earlier,
        });
    }
    let model = |((name, peak, ecc), mut gpus): ((&Name, Option<u64>, bool), Vec<RankedGpu>)| {
        let speed = |gpu: &RankedGpu| gpu.latest.kernel_gb_per_s.unwrap_or(0.0);
        gpus.sort_by(|one, other| speed(other).total_cmp(&speed(one)));
        Model {
            name: name.clone(),
            peak_gb_per_s: peak.map(f64::from_bits),
            ecc,
            usual_gb_per_s: reached_by_one_in(
                10,
                gpus.iter().filter_map(|gpu| gpu.best(|it| it.kernel_gb_per_s)),
            ),
            usual_link_gb_per_s: reached_by_one_in(
                2,
                gpus.iter()
                    .filter(|gpu| gpu.latest.is_a_mark)
                    .filter_map(|gpu| gpu.latest.link_gb_per_s),
            ),
            usual_driver: commonest(gpus.iter().filter_map(|gpu| gpu.latest.driver.as_ref())),
            gpus,
        }
    };
    models.into_iter().map(model).collect()
}

fn reached_by_one_in(many: usize, speeds: impl Iterator<Item = f64>) -> Option<f64> {
    let mut speeds = Vec::from_iter(speeds);
    speeds.sort_by(|one, other| other.total_cmp(one));
    speeds.get(speeds.len().checked_sub(1)? / many).copied()
}

fn commonest<'a>(versions: impl Iterator<Item = &'a String>) -> Option<String> {
    let mut counts = BTreeMap::<_, usize>::new();
    versions.for_each(|version| *counts.entry(version).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(version, _)| version.clone())
}
