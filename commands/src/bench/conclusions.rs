//! Answers the user's question from the rows: from what size does the GPU pay?

use super::contender::Contender::{self, *};
use super::op::Op;
use super::row::{Row, by_name};
use serde::Serialize;
use vecadd_host::base::Dtype;

#[derive(Debug, PartialEq, Serialize)]
pub struct Conclusion {
    pub op: Op,
    #[serde(serialize_with = "by_name")]
    pub dtype: Dtype,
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

/// From the rows of one operation on one type. `None` with no GPU rows.
pub fn draw(rows: &[Row]) -> Option<Conclusion> {
    let series =
        |contender: Contender| rows.iter().rev().filter(move |row| row.contender == contender);
    let (tuned, round_trip) = (series(Tuned).next()?, series(RoundTrip).next()?);
    let wins_from = |gpu: Contender, cpu: Contender| {
        let wins = series(gpu).zip(series(cpu)).take_while(|(gpu, cpu)| gpu.seconds < cpu.seconds);
        wins.last().map(|(gpu, _)| gpu.length)
    };
    let from_host = if Pageable.does(tuned.op) { Pageable } else { RoundTrip };
    let against = |cpu: Contender, warm_cpu: Contender| {
        let saved =
            series(cpu).next().map(|cpu| cpu.seconds - tuned.seconds).filter(|&saved| saved > 0.0);
        let transfers = round_trip.seconds - tuned.seconds;
        BreakEven {
            resident: wins_from(Tuned, cpu),
            resident_warm: wins_from(TunedWarm, warm_cpu),
            with_pageable_transfers: wins_from(from_host, cpu),
            with_pinned_transfers: wins_from(Pinned, cpu),
            adds_to_repay_transfers: saved.map(|saved| (transfers / saved).ceil().max(1.0) as u64),
        }
    };
    Some(Conclusion {
        op: tuned.op,
        dtype: tuned.dtype,
        largest_length: tuned.length,
        against_cpu_loop: against(CpuLoop, CpuLoopWarm),
        against_all_cores: against(CpuAllCores, CpuAllCoresWarm),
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
        let rows: Vec<Row> = series
            .into_iter()
            .flat_map(|(contender, times)| {
                (1..).zip(times).map(move |(len, seconds)| Row::made_up(contender, len, seconds))
            })
            .collect();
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
        assert_eq!(draw(&rows[..8]), None);
    }
}
