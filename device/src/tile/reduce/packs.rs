//! A team reduces a **step** of elements at a time: a few packs for each thread, which its threads load side by side.
//!
//! A team has one thread, or at least as many as a thread has packs. Only a whole warp takes several steps.

use super::span::WARP;
use super::team::{tree, Work};
use crate::plain::unrolled;
use crate::thread::Thread;
use crate::tile::function::{Place, Reduction, Value};
use crate::tile::hopper::prefetch;
use crate::tile::operand::{Operand, Rows, Sink};
use crate::tile::row::{end_of_loads, Lanes};
use core::mem::MaybeUninit;

/// One thread's view of a step.
struct Step<'a, F: Reduction<T>, T> {
    work: &'a Work<F, T>,
    thread: Thread,
    /// The thread's number in its team.
    member: u32,
    /// Of the thread's first element.
    place: Place,
    /// Elements from the step's start to the segment's end.
    left: u32,
}

impl<F: Reduction<T>, T> Lanes for Step<'_, F, T> {
    const COUNT: usize = Work::<F, T>::SIZES.lanes as usize;
    const IS_PACKED: bool = true;
}

impl<F: Reduction<T>, T> Step<'_, F, T> {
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
        self.left as i32 - (self.member * Self::LANES + self.before(pack)) as i32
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
        if self.before(pack) + member * Self::LANES < self.left {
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
        let is_packed = self.work.span.is_aligned != 0 && self.left % Self::LANES == 0;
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
                unrolled!(n in packs => if self.present(n as u32) > 0 {
                    rows[n % 4].write(arguments.load::<Self>(self.index_of(n as u32)));
                });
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
        tree!(F::combine, Self::PACKS, (self.left + Self::LANES - 1) / Self::LANES, |n| values
            [n % 4])
    }
}

/// # Safety
/// The launch meets the kernel's conditions.
#[inline(always)]
pub unsafe fn reduce<F: Reduction<T>, T>(work: Work<F, T>, thread: Thread) {
    let (span, sizes) = (work.span, Work::<F, T>::SIZES);
    let (team, member) = work.team_and_member(thread);
    let (row, segment) = ((team / span.segments.get()) as usize, team % span.segments.get());
    let (start, left) = work.segment(row, segment, span.length * sizes.step() / WARP);
    let mut step = Step {
        work: &work,
        thread,
        member,
        place: span.area.place(row, start + (member * sizes.lanes) as usize),
        left,
    };
    span.handover.await_previous_launch(|| {
        unrolled!(n in sizes.packs as usize => if team < span.prefetched >> span.team_bits && step.present(n as u32) > 0 {
            work.arguments.each_array(step.index_of(n as u32), &mut |at, _| prefetch(at))
        });
    });

    let (mut own, mut steps) = (F::Returned::zeros(), 0);
    loop {
        // SAFETY: a warp's threads take equally many steps, and no other team has this segment.
        let value = unsafe { step.reduce() };
        if steps == member {
            own = value;
        }
        steps += u32::from(step.left > 0);
        if step.left <= sizes.step() {
            break;
        }
        (step.place, step.left) =
            (step.place.after(sizes.step() as usize), step.left - sizes.step());
    }
    // SAFETY: as above.
    unsafe { work.finish(thread, own, steps, row, segment) }
}
