//! Each thread of a team reduces a run of consecutive elements.

use super::span::GROUP;
use super::team::{tree, Work};
use crate::plain::unrolled;
use crate::thread::Thread;
use crate::tile::function::{value_at, Reduction};
use crate::tile::operand::{Operand, Sink};
use crate::tile::row::opaque;

/// Takes the value of this number, as a binary counter takes a 1: `$waiting[n]` stands for 2^n values, and waits for its
/// right-hand neighbour. After the last, `$value` stands for all. As a function, it would put them in local memory.
macro_rules! push {
    ($waiting:ident[..$levels:expr], $value:ident, $number:expr, $is_last:expr) => {
        let mut is_carried = true;
        unrolled!(level in $levels as usize => if is_carried {
            if $number >> level & 1 == 1 {
                $value = F::combine($waiting[level % $waiting.len()], $value);
            } else if !$is_last {
                $waiting[level % $waiting.len()] = $value;
                is_carried = false;
            }
        });
        let _ = is_carried;
    };
}

/// # Safety
/// The launch meets the kernel's conditions.
#[inline(always)]
pub unsafe fn reduce<F: Reduction<T>, T, const IS_UNROLLED: bool>(
    work: Work<F, T>,
    thread: Thread,
) {
    let (span, area) = (work.span, work.span.area);
    let (team, member) = work.team_and_member(thread);
    // Neighbours take the same columns, so what a function reads by its column is loaded once for a whole warp.
    let rows = (area.rows as u32).max(1);
    let (segment, row) = (team / rows, (team % rows) as usize);
    let (start, in_segment) = work.segment(row, segment, span.length);
    let mut left = in_segment.saturating_sub(member * span.length).min(span.length);
    let mut place = area.place(row, start + (member * span.length) as usize);
    span.handover.await_previous_launch(|| {});

    let mut value = F::Returned::zeros();
    let (mut groups, mut group) = ([value; 8], 0u32);
    while left > 0 {
        let (count, i) = (left.min(GROUP), place.index - area.first.index);
        // The commonest index into a whole array is the row or the column. Told that those fit, the compiler drops its checks.
        let all_fit = work.arguments.is_in_each_whole(place.row)
            && work.arguments.is_in_each_whole(place.column + GROUP as usize - 1);
        macro_rules! of_group {
            ($do_all_fit:literal) => {
                // SAFETY: the run is in the area, and is this thread's alone. What is assumed has just been tested.
                tree!(F::combine, GROUP, GROUP, |n| unsafe {
                    if $do_all_fit && !work.arguments.is_in_each_whole(place.column + n) {
                        core::hint::unreachable_unchecked()
                    }
                    value_at::<F, T>(work.arguments, i + n, place.after(n))
                })
            };
        }
        if IS_UNROLLED && count == GROUP {
            value = if all_fit { of_group!(true) } else { of_group!(false) };
        } else {
            let (mut elements, mut n) = ([value; 4], 0);
            while n < opaque(count) {
                // SAFETY: as above.
                value = unsafe {
                    value_at::<F, T>(work.arguments, i + n as usize, place.after(n as usize))
                };
                push!(elements[..GROUP.trailing_zeros()], value, n, n + 1 == count);
                n += 1;
            }
        }
        left -= count;
        push!(groups[..Work::<F, T>::SIZES.levels], value, group, left == 0);
        (place, group) = (place.after(GROUP as usize), group + 1);
    }
    let present = (in_segment + span.length - 1) >> span.length.trailing_zeros();
    // SAFETY: every thread comes here, and no other team has this segment.
    unsafe { work.finish(thread, value, present, row, segment) }
}
