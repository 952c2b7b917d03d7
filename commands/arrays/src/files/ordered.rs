//! Makes numbered blocks on several threads, and uses them in order on this one.

use anyhow::Result;
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::thread;

/// One is being used while the next is made.
const BLOCKS_A_WORKER: usize = 2;

/// Blocks are reused, so memory does not grow with `count`. The first error ends the work.
pub fn for_each<Block: Default + Send>(
    count: usize,
    workers: usize,
    make: impl Fn(usize, &mut Block) -> Result<()> + Sync,
    mut consume: impl FnMut(&mut Block) -> Result<ControlFlow<()>>,
) -> Result<ControlFlow<()>> {
    let (workers, make) = (workers.min(count), &make);
    thread::scope(|scope| {
        let start_worker = |worker| {
            // Of one type, since each type of channel takes a second to compile.
            let [(give_back, used), (hand_over, made)] =
                [(); 2].map(|()| mpsc::channel::<Result<Block>>());
            let work = move || {
                let blocks = std::iter::repeat_with(Block::default)
                    .take(BLOCKS_A_WORKER)
                    .chain(used.into_iter().flatten());
                for (number, mut block) in (worker..count).step_by(workers).zip(blocks) {
                    if hand_over.send(make(number, &mut block).map(|()| block)).is_err() {
                        return;
                    }
                }
            };
            thread::Builder::new().spawn_scoped(scope, work).map(|_| (made, give_back))
        };
        let helpers = if workers > 1 { 0..workers } else { 0..0 };
        let channels: Vec<_> =
            helpers.map(start_worker).collect::<Result<_, _>>().unwrap_or_default();
        // With one core, or where no thread can be started, this thread does it all.
        if channels.is_empty() {
            let mut block = Block::default();
            for number in 0..count {
                if make(number, &mut block).and_then(|()| consume(&mut block))?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        for (made, give_back) in channels.iter().cycle().take(count) {
            let mut block = made.recv()??;
            if consume(&mut block)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
            // Its worker may have no more to do.
            let _ = give_back.send(Ok(block));
        }
        Ok(ControlFlow::Continue(()))
    })
}
