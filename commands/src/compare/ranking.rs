//! Ranks the GPUs of each model, and finds what is usual for it.

use super::saved_checks::{SavedCheck, SavedGpu};
use crate::check::MOST_PERCENT_OF_PEAK;
use crate::shared::measure;
use serde::Serialize;
use std::collections::BTreeMap;

/// One GPU in one report.
pub(super) type Sighting<'a> = (&'a SavedCheck, &'a SavedGpu);

/// GPUs that should be equally fast: of one name, peak and setting of ECC.
#[derive(Serialize)]
pub struct Model {
    pub name: String,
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
    pub file: String,
    pub host: String,
    pub ordinal: usize,
    pub time: Option<String>,
    pub passed: bool,
    pub driver: Option<String>,
    pub kernel_gb_per_s: Option<f64>,
    /// Up and back down.
    pub link_gb_per_s: Option<f64>,
}

impl Reading {
    fn of(&(report, gpu): &Sighting) -> Self {
        let most = gpu.peak_gb_per_s.map_or(f64::MAX, |peak| peak * MOST_PERCENT_OF_PEAK / 100.0);
        Self {
            file: report.file.clone(),
            host: report.host.clone(),
            ordinal: gpu.ordinal,
            time: report.time.clone(),
            passed: gpu.passed,
            driver: report.driver_version().cloned(),
            kernel_gb_per_s: gpu.kernel_gb_per_s.filter(|&speed| speed > 0.0 && speed <= most),
            link_gb_per_s: gpu
                .upload_gb_per_s
                .zip(gpu.download_gb_per_s)
                .map(|(up, down)| measure::there_and_back(up, down)),
        }
    }
}

impl RankedGpu {
    pub fn speeds(&self) -> impl Iterator<Item = f64> {
        self.earlier.iter().chain([&self.latest]).filter_map(|reading| reading.kernel_gb_per_s)
    }
}

/// Each history is one GPU's, with the oldest first.
pub(super) fn rank<'a>(histories: impl Iterator<Item = &'a [Sighting<'a>]>) -> Vec<Model> {
    let mut models = BTreeMap::<_, Vec<RankedGpu>>::new();
    for (latest @ (_, gpu), earlier) in histories.filter_map(<[_]>::split_last) {
        let key = (&gpu.name, gpu.peak_gb_per_s.map(f64::to_bits), gpu.has_ecc());
        // A card's speeds from before ECC was turned on are no mark for it.
        let alike = earlier.iter().filter(|(_, then)| then.has_ecc() == gpu.has_ecc());
        let (uuid, earlier) = (gpu.uuid.clone(), alike.map(Reading::of).collect());
        models.entry(key).or_default().push(RankedGpu {
            uuid,
            latest: Reading::of(latest),
            earlier,
        });
    }
    let model = |((name, peak, ecc), mut gpus): ((&String, Option<u64>, bool), Vec<RankedGpu>)| {
        let speed = |gpu: &RankedGpu| gpu.latest.kernel_gb_per_s.unwrap_or(0.0);
        gpus.sort_by(|one, other| speed(other).total_cmp(&speed(one)));
        Model {
            name: name.clone(),
            peak_gb_per_s: peak.map(f64::from_bits),
            ecc,
            usual_gb_per_s: reached_by_one_in(
                10,
                gpus.iter().filter_map(|gpu| gpu.speeds().reduce(f64::max)),
            ),
            usual_link_gb_per_s: reached_by_one_in(
                2,
                gpus.iter().filter_map(|gpu| gpu.latest.link_gb_per_s),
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
