//! Joins the values of a team's threads, and then those of a row's segments.
//!
//! Neighbouring segments form a group. Each team leaves its value in scratch memory, and takes one of its group's tickets.
//! The team that takes the last combines the group's values, and goes on as a segment of the next level. So no team waits for
//! another, and the order does not depend on which comes last.

use super::span::{Sizes, Span, WARP};
use crate::array::Output;
use crate::atomic::fence_device;
use crate::plain::{count_words, map_words, unrolled, Numbers};
use crate::thread::Thread;
use crate::tile::function::{Reduction, Value};
use crate::tile::operand::{Operand, Sink};
use crate::tile::row::{end_of_loads, Single};

/// All that a launch is given.
pub struct Work<F: Reduction<T>, T> {
    pub arguments: F::Arguments,
    pub returned: F::Returned,
    pub scratch: Output<u32>,
    pub span: Span,
}

/// The pairwise value of the first `$present` of `$most` leaves. `$most` is a constant up to 16, and `$present` is not 0.
macro_rules! tree {
    ($combine:path, $most:expr, $present:expr, |$n:ident| $leaf:expr) => {
        tree!(@from 0, $combine, $most, $present, $n, $leaf; 8 4 2 1)
    };
    (@from $first:expr, $combine:path, $most:expr, $present:expr, $n:ident, $leaf:expr;) => {{
        let $n: usize = $first;
        $leaf
    }};
    (@from $first:expr, $combine:path, $most:expr, $present:expr, $n:ident, $leaf:expr; $half:literal $($rest:literal)*) => {{
        let left = tree!(@from $first, $combine, $most, $present, $n, $leaf; $($rest)*);
        if $half < $most && $first + $half < $present {
            $combine(left, tree!(@from $first + $half, $combine, $most, $present, $n, $leaf; $($rest)*))
        } else {
            left
        }
    }};
}
pub(super) use tree;

impl<F: Reduction<T>, T> Work<F, T> {
    pub const SIZES: Sizes = Sizes::of::<F, T>();

    /// The number of this thread's team, and its own number in that.
    #[inline(always)]
    pub fn team_and_member(&self, thread: Thread) -> (u32, u32) {
        let number = thread.block_idx.x * thread.block_dim.x + thread.thread_idx.x;
        (number >> self.span.team_bits, number & ((1 << self.span.team_bits) - 1))
    }

    /// A segment's first column and its length, where a thread takes `each` elements of one. Outside the area it has none.
    #[inline(always)]
    pub fn segment(&self, row: usize, segment: u32, each: u32) -> (usize, u32) {
        let (area, most) = (self.span.area, each << self.span.team_bits);
        let start = segment as usize * most as usize;
        let is_inside = row < area.rows && segment < self.span.segments.get();
        (start, if is_inside { (area.columns - start).min(most as usize) as u32 } else { 0 })
    }

    /// The first `present` threads of this one's team have a value each, for consecutive parts of this segment.
    ///
    /// # Safety
    /// The whole warp makes this call, once. No other team that has a value has this segment.
    #[inline(always)]
    pub unsafe fn finish(
        &self,
        thread: Thread,
        mut value: Value<F, T>,
        mut present: u32,
        row: usize,
        mut segment: u32,
    ) {
        let (lane, team) = (thread.thread_idx.x % WARP, 1 << self.span.team_bits);
        let (member, words) = (lane & (team - 1), count_words(value));
        let group_bits = self.span.team_bits + Self::SIZES.gathered.trailing_zeros();
        let (tickets, values) =
            (self.scratch.address(), self.scratch.address().wrapping_add(self.scratch.len() / 2));
        let (mut count, mut level_start) = (self.span.segments.get(), 0);
        // SAFETY: a warp's threads take each shuffle and vote together. Each segment of each level has its own place in
        // the scratch memory, which is read only once its ticket has been taken.
        unsafe {
            loop {
                let mut distance = 1;
                while distance < team {
                    let later = thread.shuffle(value, lane + distance);
                    if member & (2 * distance - 1) == 0 && member + distance < present {
                        value = F::combine(value, later);
                    }
                    distance *= 2;
                }
                let is_leader = member == 0 && present > 0;
                if count == 1 {
                    if is_leader {
                        self.deliver(row, value);
                    }
                    return;
                }

                let first = segment >> group_bits << group_bits;
                let (in_group, row_start) = (
                    count.saturating_sub(first).min(1 << group_bits),
                    level_start + row * count as usize,
                );
                let group_start = row_start + first as usize;
                let is_last = is_leader && {
                    each_word(
                        value,
                        values.add((row_start + segment as usize) * words),
                        |word, at| *at = word,
                    );
                    takes_last_ticket(tickets.add(group_start), in_group)
                };
                let leaders = thread.ballot(is_last);
                if leaders == 0 {
                    return;
                }
                let gathered = Self::SIZES.gathered;
                present = (leaders >> (lane - member) & 1) * ((in_group + gathered - 1) / gathered);
                if member < present {
                    let own = member * gathered;
                    value = Self::gather(
                        values.add((group_start + own as usize) * words),
                        in_group - own,
                    );
                }
                level_start += self.span.area.rows * count as usize;
                (count, segment) = (((count - 1) >> group_bits) + 1, segment >> group_bits);
            }
        }
    }

    /// Combines as many of these values as one thread takes.
    #[inline(always)]
    unsafe fn gather(first: *mut u32, present: u32) -> Value<F, T> {
        let mut values = [F::Returned::zeros(); 8];
        fence_device();
        unrolled!(n in Self::SIZES.gathered as usize => if (n as u32) < present {
            let mut next = first.wrapping_add(n * count_words(values[0]));
            values[n % 8] = map_words(values[0], #[inline(always)] |_| {
                next = next.wrapping_add(1);
                // SAFETY: the caller guarantees that these values have been written.
                unsafe { next.sub(1).read_volatile() }
            })
        });
        end_of_loads();
        tree!(F::combine, Self::SIZES.gathered, present, |n| values[n % 8])
    }

    #[inline(always)]
    unsafe fn deliver(&self, row: usize, value: Value<F, T>) {
        // SAFETY: the launch gives a mailbox with room for a value, or else a result for each row.
        unsafe {
            if self.span.is_awaited != 0 {
                let mut mailbox = None;
                self.returned
                    .each_array(0, &mut |start, _| mailbox = mailbox.or(Some(start as *mut u64)));
                let post = |word, at: *mut u64| at.write_volatile(1 << 32 | u64::from(word));
                return mailbox.map_or((), |mailbox| each_word(value, mailbox, post));
            }
            let mut rows = F::Returned::blank();
            F::Returned::set_lane(&mut rows, 0, value);
            self.returned.store::<Single>(row, &rows);
        }
    }
}

#[inline(always)]
fn each_word<W>(value: impl Numbers, mut next: *mut W, put: impl Fn(u32, *mut W)) {
    map_words(
        value,
        #[inline(always)]
        |word| {
            put(word, next);
            next = next.wrapping_add(1);
            word
        },
    );
}

/// Whoever takes the last one can see what the others wrote before they took theirs. It leaves the counter at 0.
#[inline(always)]
unsafe fn takes_last_ticket(counter: *mut u32, tickets: u32) -> bool {
    let taken: u32;
    fence_device();
    // SAFETY: the caller guarantees the counter. The CPU runs one thread at a time.
    unsafe {
        #[cfg(target_os = "cuda")]
        core::arch::asm!("atom.global.inc.u32 {}, [{}], {};", out(reg32) taken, in(reg64) counter, in(reg32) tickets - 1);
        #[cfg(not(target_os = "cuda"))]
        {
            taken = counter.replace((*counter + 1) % tickets);
        }
    }
    taken == tickets - 1
}
