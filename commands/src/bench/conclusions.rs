//! Answers the user's question from the rows: from what size does the GPU pay?

use super::row::{Row, by_name};
use serde::Serialize;
use vecadd_arrays::measure::Contender::{self, *};
use vecadd_arrays::measure::Op;
use vecadd_host::element::Dtype;

#[derive(Debug, PartialEq, Serialize)]
pub struct Conclusion {
    pub op: Op,
    #[serde(serialize_with = "by_name")]
    pub dtype: Dtype,
    pub smallest_length: usize,
    /// The length at which `adds_to_repay_transfers` holds.
    pub largest_length: usize,
    pub against_cpu_loop: BreakEven,
    pub against_all_cores: BreakEven,
}

/// Each length is the smallest measured one from which the GPU wins at every larger one too.
#[derive(Debug, PartialEq, Serialize)]
pub struct BreakEven {
    pub resident: Option<usize>,
    pub resident_warm: Option<usize>,
    pub with_pageable_transfers: Option<usize>,
    pub with_pinned_transfers: Option<usize>,
    pub adds_to_repay_transfers: Option<u64>,
}

/// Where the GPU starts to win for good, by the lengths that were measured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crossing {
    Below(usize),
    Between(usize, usize),
    /// If it ever does.
    Above(usize),
}

impl Crossing {
    /// In the rows of one operation on one type. `None` unless both were measured.
    pub fn of(gpu: Contender, cpu: Contender, series: &[Row]) -> Option<Self> {
        let pairs =
            Row::cases(series).filter_map(|case| Row::of(gpu, case).zip(Row::of(cpu, case)));
        let mut wins_from = None;
        for (gpu, cpu) in pairs.rev() {
            if gpu.seconds >= cpu.seconds {
                let lost_at = gpu.length;
                return Some(
                    wins_from.map_or(Self::Above(lost_at), |it| Self::Between(lost_at, it)),
                );
            }
            wins_from = Some(gpu.length);
        }
        wins_from.map(Self::Below)
    }

    fn first_win(self) -> Option<usize> {
        match self {
            Self::Below(length) | Self::Between(_, length) => Some(length),
            Self::Above(_) => None,
        }
    }
}

/// From the rows of one operation on one type. `None` if the GPU's or the CPU's rows were left out.
pub fn draw(series: &[Row]) -> Option<Conclusion> {
    let largest = Row::cases(series).next_back()?;
    let (tuned, round_trip) = (Row::of(Tuned, largest)?, Row::of(RoundTrip, largest)?);
    let wins_from = |gpu, cpu| Crossing::of(gpu, cpu, series)?.first_win();
    let against = |cpu: Contender, warm_cpu: Contender| {
        let saved = Row::of(cpu, largest)?.seconds - tuned.seconds;
        let transfers = round_trip.seconds - tuned.seconds;
        Some(BreakEven {
            resident: wins_from(Tuned, cpu),
            resident_warm: wins_from(TunedWarm, warm_cpu),
            with_pageable_transfers: wins_from(Contender::with_transfers(tuned.op), cpu),
            with_pinned_transfers: wins_from(Pinned, cpu),
            adds_to_repay_transfers: (saved > 0.0)
                .then(|| (transfers / saved).ceil().max(1.0) as u64),
        })
    };
    Some(Conclusion {
        op: tuned.op,
        dtype: tuned.dtype,
        smallest_length: series[0].length,
        largest_length: tuned.length,
        against_cpu_loop: against(CpuLoop, CpuLoopWarm)?,
        against_all_cores: against(CpuAllCores, CpuAllCoresWarm)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn break_even_is_where_the_gpu_starts_to_win_for_good() {
        let series = [
            (CpuLoop, [1.0, 2.0, 4.0, 8.0]),
            (CpuAllCores, [1.0, 1.0, 1.0, 1.0]),
            (Tuned, [0.5, 3.0, 1.5, 2.0]),
            (RoundTrip, [9.0, 9.0, 9.0, 15.0]),
            (Pageable, [5.0, 5.0, 5.0, 5.0]),
            (CpuLoopWarm, [0.1, 0.2, 1.0, 8.0]),
            (TunedWarm, [0.5, 0.5, 1.5, 2.0]),
        ];
        let mut rows: Vec<Row> = series
            .into_iter()
            .flat_map(|(contender, times)| {
                (1..).zip(times).map(move |(len, seconds)| Row::made_up(contender, len, seconds))
            })
            .collect();
        assert_eq!(draw(&rows[..8]), None);
        rows.sort_by_key(|row| row.length);
        assert_eq!(
            [(Tuned, CpuLoop), (Tuned, CpuAllCores), (CpuAllCores, Pageable), (Pinned, CpuLoop)]
                .map(|(gpu, cpu)| Crossing::of(gpu, cpu, &rows)),
            [
                Some(Crossing::Between(2, 3)),
                Some(Crossing::Above(4)),
                Some(Crossing::Below(1)),
                None
            ]
        );
        let conclusion = draw(&rows).unwrap();
        let break_even =
            |resident, resident_warm, with_pageable_transfers, adds_to_repay_transfers| BreakEven {
                resident,
                resident_warm,
                with_pageable_transfers,
                with_pinned_transfers: None,
                adds_to_repay_transfers,
            };
        assert_eq!(conclusion.against_cpu_loop, break_even(Some(3), Some(4), Some(4), Some(3)));
        assert_eq!(conclusion.against_all_cores, break_even(None, None, None, None));
    }
}
