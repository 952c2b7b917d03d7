//! A team reduces a **step** of elements at a time: a few packs for each thread, which its threads load side by side.
//!
//! A team has one thread, or at least as many as a thread has packs. Only a whole warp takes several steps.
//! The warps of a block may take a segment's steps in turns, since the memory is fastest when neighbours are read together.

use super::span::WARP;
use super::team::{each_word, from_words, tree, Work};
use crate::plain::{count_words, unrolled};
use crate::thread::Thread;
use crate::tile::function::{Place, Reduction, Value};
use crate::tile::hopper::prefetch;
use crate::tile::operand::{Operand, Rows, Sink};
use crate::tile::row::{end_of_loads, opaque, Lanes};
use core::mem::MaybeUninit;

/// One thread's view of a step. If that is known to be full and aligned, it needs no tests.
struct Step<'a, F: Reduction<T>, T, const IS_FULL: bool> {
    work: &'a Work<F, T>,
    thread: Thread,
    /// The thread's number in its team.
    member: u32,
    /// Of the thread's first element.
    place: Place,
    /// Elements from the step's start to the segment's end.
    left: u32,
}

impl<F: Reduction<T>, T, const IS_FULL: bool> Lanes for Step<'_, F, T, IS_FULL> {
    const COUNT: usize = Work::<F, T>::SIZES.lanes as usize;
    const IS_PACKED: bool = true;
}

impl<F: Reduction<T>, T, const IS_FULL: bool> Step<'_, F, T, IS_FULL> {
    const LANES: u32 = Work::<F, T>::SIZES.lanes;
    const PACKS: u32 = Work::<F, T>::SIZES.packs;

    /// Elements before this one of a thread's packs.
    #[inline(always)]
    fn before(&self, pack: u32) -> u32 {
        (pack * Self::LANES) << self.work.span.team_bits
    }

    /// How many lanes of the pack have an element, if this is from 0 to all.
    #[inline(always)]
    fn present(&self, pack: u32) -> i32 {
        match IS_FULL {
            true => Self::LANES as i32,
            false => self.left as i32 - (self.member * Self::LANES + self.before(pack)) as i32,
        }
    }

    #[inline(always)]
    fn index_of(&self, pack: u32) -> usize {
        self.place.index - self.work.span.area.first.index + self.before(pack) as usize
    }

    /// Calls the function on a pack's elements, stores what that changes, and combines their values.
    #[inline(always)]
    unsafe fn of_pack(&self, pack: u32, rows: &Rows<F::Arguments>, is_packed: bool) -> Value<F, T> {
        let (present, place) = (self.present(pack), self.place.after(self.before(pack) as usize));
        let (arrays, i, mut written) =
            (F::changed(self.work.arguments), self.index_of(pack), F::Changed::blank());
        // SAFETY: the caller guarantees that the pack has been loaded, has an element, and is this thread's alone.
        unsafe {
            let value = tree!(F::combine, Self::LANES, present, |lane| {
                let (changed, value) =
                    F::value(F::Arguments::in_lane(rows, lane), place.after(lane));
                F::Changed::set_lane(&mut written, lane, changed);
                value
            });
            if is_packed {
                arrays.store::<Self>(i, &written);
            } else {
                unrolled!(lane in Self::COUNT => if (lane as i32) < present {
                    arrays.write(i + lane, F::Changed::in_lane(&written, lane))
                });
            }
            value
        }
    }

    /// One level of two packs' trees at once. Of two threads that are `distance` apart, the lower gets their combined `early`,
    /// and the higher their combined `late`. For this thread, the later half starts at that `member` of that `pack`.
    #[inline(always)]
    unsafe fn merge(
        &self,
        [early, late]: [Value<F, T>; 2],
        distance: u32,
        (pack, member): (u32, u32),
    ) -> Value<F, T> {
        let is_higher = self.member & distance != 0;
        // SAFETY: the caller guarantees that the whole warp is here.
        let theirs = unsafe {
            self.thread
                .shuffle(if is_higher { early } else { late }, self.thread.thread_idx.x ^ distance)
        };
        let (left, right) = if is_higher { (theirs, late) } else { (early, theirs) };
        if IS_FULL || self.before(pack) + member * Self::LANES < self.left {
            F::combine(left, right)
        } else {
            left
        }
    }

    /// Each thread ends up with the packs of one number, so that there are few shuffles. Those are then combined in turn.
    #[inline(always)]
    unsafe fn across_team(&self, [mut value, b, c, d]: [Value<F, T>; 4]) -> Value<F, T> {
        let (own, team) = (self.member % Self::PACKS, 1 << self.work.span.team_bits);
        let later = |number: u32, distance: u32| (number | distance) & !(distance - 1);
        // SAFETY: the caller guarantees that the whole warp is here, and its teams have one size.
        unsafe {
            if Self::PACKS > 1 {
                value = self.merge([value, b], 1, (own % 2, later(self.member, 1)));
            }
            if Self::PACKS > 2 {
                let late = self.merge([c, d], 1, (own | 2, later(self.member, 1)));
                value = self.merge([value, late], 2, (own, later(self.member, 2)));
            }
            let mut distance = Self::PACKS;
            while distance < team {
                value = self.merge([value; 2], distance, (own, later(self.member, distance)));
                distance *= 2;
            }
            unrolled!(level in Self::PACKS.trailing_zeros() as usize => {
                value = self.merge([value; 2], 1 << (level % 2), (later(own, 1 << (level % 2)), 0))
            });
        }
        value
    }

    /// Every thread of the team gets the step's value.
    ///
    /// # Safety
    /// The whole warp makes this call, and no other team has this step.
    #[inline(always)]
    unsafe fn reduce(&self) -> Value<F, T> {
        let (arguments, packs) = (self.work.arguments, Self::PACKS as usize);
        let is_packed =
            IS_FULL || (self.work.span.full_step != u32::MAX && self.left % Self::LANES == 0);
        let mut rows = [
            MaybeUninit::uninit(),
            MaybeUninit::uninit(),
            MaybeUninit::uninit(),
            MaybeUninit::uninit(),
        ];
        let mut values = [F::Returned::zeros(); 4];
        // SAFETY: only what is present is loaded and used, and a pack that is loaded whole is aligned.
        unsafe {
            if is_packed {
                // Zeros cost less than no value, which would keep its registers from one step to the next.
                unrolled!(n in packs => rows[n % 4].write(match self.present(n as u32) > 0 {
                    true => arguments.load::<Self>(self.index_of(n as u32)),
                    false => arguments.load_some::<Self>(0, 0),
                }));
            } else {
                unrolled!(n in packs => rows[n % 4].write(arguments.load_some::<Self>(self.index_of(n as u32), self.present(n as u32))));
            }
            end_of_loads();
            unrolled!(n in packs => if self.present(n as u32) > 0 {
                values[n % 4] = self.of_pack(n as u32, rows[n % 4].assume_init_ref(), is_packed);
            });
            if self.work.span.team_bits > 0 {
                return self.across_team(values);
            }
        }
        tree!(
            F::combine,
            Self::PACKS,
            if IS_FULL { Self::PACKS } else { (self.left + Self::LANES - 1) / Self::LANES },
            |n| values[n % 4]
        )
    }
}

/// # Safety
/// The launch meets the kernel's conditions.
#[inline(always)]
pub unsafe fn reduce<F: Reduction<T>, T>(work: Work<F, T>, thread: Thread) {
    let (span, sizes) = (work.span, Work::<F, T>::SIZES);
    let (number, member) = work.team_and_member(thread);
    let (team, turn, turns) =
        (number >> span.turn_bits, number & ((1 << span.turn_bits) - 1), 1u32 << span.turn_bits);
    let segments = span.segments.get();
    let row = if segments == 1 { team } else { team / segments };
    let (row, segment) = (row as usize, team - row * segments);
    let (start, in_segment) = work.segment(row, segment, span.length * sizes.step() / WARP);
    let mut place =
        span.area.place(row, start + (turn * sizes.step() + member * sizes.lanes) as usize);
    let mut left = in_segment.saturating_sub(turn * sizes.step());
    span.handover.await_previous_launch(|| {
        if number < span.prefetched >> span.team_bits {
            let step = Step::<F, T, false> { work: &work, thread, member, place, left };
            unrolled!(n in sizes.packs as usize => if step.present(n as u32) > 0 {
                work.arguments.each_array(step.index_of(n as u32), &mut |at, _| prefetch(at))
            });
        }
    });

    // Each step's value goes to the first warp's thread of that number.
    let (mut own, mut taker, stride) = (F::Returned::zeros(), turn, turns * sizes.step());
    let words = count_words(own);
    let handed = move || thread.dynamic_shared::<u32>(0, WARP as usize * words);
    // SAFETY: a warp's threads take equally many steps, and no other team has those. Where warps take turns, the block is
    // theirs alone. Each step has its own words in shared memory, which are read only after the barrier.
    unsafe {
        loop {
            let value = if thread.warp_all(left >= span.full_step) {
                Step::<F, T, true> { work: &work, thread, member, place, left }.reduce()
            } else {
                Step::<F, T, false> { work: &work, thread, member: opaque(member), place, left }
                    .reduce()
            };
            if member == taker && turns == 1 {
                own = value;
            } else if member == taker {
                each_word(value, taker as usize * words, |word, at| {
                    handed().set_unchecked(at, word)
                });
            }
            if left <= stride {
                break;
            }
            (place, left, taker) = (place.after(stride as usize), left - stride, taker + turns);
        }
        let steps = (in_segment + sizes.step() - 1) / sizes.step();
        if turns > 1 {
            thread.sync_block();
            if turn > 0 {
                return;
            }
            if member < steps {
                own = from_words(own, member as usize * words, |at| handed().get_unchecked(at));
            }
        }
        work.finish(thread, own, steps, row, segment)
    }
}
