//! Answers the user's question from the rows: from what size does the GPU pay?

use super::contender::Contender::{self, *};
use super::row::Row;
use serde::Serialize;
use vecadd_host::internal::Dtype;

#[derive(Debug, PartialEq, Serialize)]
pub struct Conclusion {
    pub dtype: &'static str,
    /// The length at which `adds_to_repay_transfers` holds.
    pub largest_length: usize,
    pub against_cpu_loop: BreakEven,
    pub against_all_cores: BreakEven,
}

/// Each length is the smallest measured one from which the GPU wins at every larger one too.
#[derive(Debug, PartialEq, Serialize)]
pub struct BreakEven {
    pub resident: Option<usize>,
    pub with_pageable_transfers: Option<usize>,
    pub with_pinned_transfers: Option<usize>,
    pub adds_to_repay_transfers: Option<u64>,
}

/// `None` with no GPU rows.
pub fn draw(dtype: Dtype, rows: &[Row]) -> Option<Conclusion> {
    let series = |contender: Contender| {
        rows.iter().rev().filter(move |row| row.dtype == dtype.name() && row.contender == contender)
    };
    let (tuned, round_trip) = (series(Tuned).next()?, series(RoundTrip).next()?);
    let against = |cpu: Contender| {
        let wins_from = |gpu: Contender| {
            let wins =
                series(gpu).zip(series(cpu)).take_while(|(gpu, cpu)| gpu.seconds < cpu.seconds);
            wins.last().map(|(gpu, _)| gpu.length)
        };
        let saved =
            series(cpu).next().map(|cpu| cpu.seconds - tuned.seconds).filter(|&saved| saved > 0.0);
        let transfers = round_trip.seconds - tuned.seconds;
        BreakEven {
            resident: wins_from(Tuned),
            with_pageable_transfers: wins_from(Pageable),
            with_pinned_transfers: wins_from(Pinned),
            adds_to_repay_transfers: saved.map(|saved| (transfers / saved).ceil().max(1.0) as u64),
        }
    };
    Some(Conclusion {
        dtype: dtype.name(),
        largest_length: tuned.length,
        against_cpu_loop: against(CpuLoop),
        against_all_cores: against(CpuAllCores),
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
        ];
        let rows: Vec<Row> = series
            .into_iter()
            .flat_map(|(contender, times)| {
                (1..).zip(times).map(move |(len, seconds)| Row::made_up(contender, len, seconds))
            })
            .collect();
        let conclusion = draw(Dtype::F32, &rows).unwrap();
        let break_even = |resident, with_pageable_transfers, adds_to_repay_transfers| BreakEven {
            resident,
            with_pageable_transfers,
            with_pinned_transfers: None,
            adds_to_repay_transfers,
        };
        assert_eq!(conclusion.against_cpu_loop, break_even(Some(3), Some(4), Some(3)));
        assert_eq!(conclusion.against_all_cores, break_even(None, None, None));
        assert_eq!(draw(Dtype::F32, &rows[..8]), None);
    }
}
