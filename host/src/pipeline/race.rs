//! Learns which of two routes is faster on this machine, for each size, by timing the callers' own work.

use crate::base::lock;
use crate::error::Result;
use std::sync::Mutex;
use std::time::Instant;

/// The slower route is tried again as often as this share of the time pays for.
const TIME_FOR_RETRIES: f64 = 0.002;
/// How far one time moves a route's pace.
const WEIGHT: f64 = 0.125;

/// One heat for each power of two of bytes.
#[derive(Debug)]
pub struct Race([Mutex<Heat>; usize::BITS as usize]);

#[derive(Debug, Default)]
struct Heat {
    trials: u32,
    runs: [u32; 2],
    /// Seconds a byte.
    paces: [f64; 2],
    /// What may be lost on a retry, in the same unit.
    credit: f64,
}

impl Heat {
    fn choose(&mut self) -> usize {
        if let Some(untried) = self.runs.iter().position(|&runs| runs < self.trials) {
            return untried;
        }
        let faster = usize::from(self.paces[1] < self.paces[0]);
        self.credit += TIME_FOR_RETRIES * self.paces[faster];
        // A retry has a price even in a tie, or the faster route would never be timed again.
        let price = self.paces[1 - faster] - 0.95 * self.paces[faster];
        if self.credit < f64::from(self.trials) * price {
            return faster;
        }
        (self.credit, self.runs[1 - faster]) = (0.0, 0);
        1 - faster
    }

    fn note(&mut self, route: usize, pace: f64) {
        let known = self.paces[route];
        self.paces[route] = match self.runs[route] {
            0 => pace,
            runs if runs < self.trials => pace.min(known),
            // A pause in the caller's thread says little about the route.
            _ => known + WEIGHT * (pace.min(2.0 * known) - known),
        };
        self.runs[route] = self.trials.min(self.runs[route] + 1);
    }
}

impl Race {
    /// A route is tried this many times in a row, since the first may set it up and wake its threads.
    pub fn new(trials: u32) -> Self {
        Self(std::array::from_fn(|_| Mutex::new(Heat { trials, ..Heat::default() })))
    }

    /// Moves `bytes`, which is not 0, by one of the routes. The first is the likelier to be faster.
    pub fn run(&self, bytes: usize, routes: [&dyn Fn() -> Result<()>; 2]) -> Result<()> {
        let heat = &self.0[bytes.ilog2() as usize];
        let (route, start) = (lock(heat).choose(), Instant::now());
        routes[route]()?;
        let pace = start.elapsed().as_secs_f64() / bytes as f64;
        lock(heat).note(route, pace);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often each route is taken, if they have these paces.
    fn shares(heat: &mut Heat, runs: usize, paces: [f64; 2]) -> [usize; 2] {
        let mut taken = [0; 2];
        for _ in 0..runs {
            let route = heat.choose();
            heat.note(route, paces[route]);
            taken[route] += 1;
        }
        taken
    }

    #[test]
    fn the_faster_route_is_found_kept_through_a_pause_and_left_when_the_other_overtakes_it() {
        let heat = &mut Heat { trials: 6, ..Heat::default() };
        assert_eq!(shares(heat, 12, [1.5, 1.0]), [6, 6]);
        shares(heat, 1, [1000.0; 2]);
        assert!(shares(heat, 5000, [1.5, 1.0])[0] < 25);
        shares(heat, 5000, [0.5, 1.0]);
        assert!(shares(heat, 5000, [0.5, 1.0])[1] < 25);
    }
}
