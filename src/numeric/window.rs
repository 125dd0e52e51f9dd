//! Sums over a sliding window that never subtract, so a huge value leaves no trace once it is out.
//!
//! The series is cut into blocks as long as the window. Each window is then the end of one block plus the
//! start of the next, and the whole costs O(n).

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::simd::vectorized;
use crate::runtime::{Result, check, memory, parallel};

/// Sets `out[i]` to the sum of the `window` terms that end at i, or of all so far if they are fewer.
pub(crate) fn window_sums(terms: &[f64], window: usize, out: &mut [f64]) {
    let window = window.min(terms.len()).max(1);
    let mut blocks = out.chunks_mut(window);
    let Some(mut current) = blocks.next() else { return };
    current.fill(0.0);
    for block in terms.chunks(window) {
        let next = blocks.next().unwrap_or_default();
        let (mut prefix, mut suffix) = (0.0, 0.0);
        if next.len() == window {
            let (forward, backward) = (current.iter_mut().zip(block), next.iter_mut().zip(block).rev());
            // Two chains of additions in one loop hide each other's latency.
            for ((sum, first), (carried, last)) in forward.zip(backward) {
                prefix += first;
                (*sum, *carried) = (*sum + prefix, suffix);
                suffix += last;
            }
            current = next;
            continue;
        }
        for (at, (sum, (&first, &last))) in current.iter_mut().zip(block.iter().zip(block.iter().rev())).enumerate() {
            prefix += first;
            *sum += prefix;
            if let Some(carried) = next.get_mut(window - 1 - at) {
                *carried = suffix;
            }
            suffix += last;
        }
        current = next;
    }
}

/// The [`window_sums`] of `term(x[i])`, each passed through `finish(sum, rows in the window)`, in parallel.
///
/// An `out` that is shorter than `x`, by less than a window, lacks the first sums. Returns whether all of `x` is finite.
#[inline]
pub(crate) fn window_sums_with(
    x: &[f64],
    window: usize,
    out: &mut [f64],
    term: impl Fn(f64) -> f64 + Sync,
    finish: impl Fn(f64, f64) -> f64 + Sync,
) -> Result<bool> {
    in_spans(
        x,
        window,
        out,
        &|values, terms| {
            vectorized(
                #[inline(always)]
                || terms.iter_mut().zip(values).for_each(|(slot, &value)| *slot = term(value)),
            );
        },
        &|first_row, sums, out| {
            vectorized(
                #[inline(always)]
                || {
                    let partial = window.saturating_sub(first_row).min(out.len());
                    let (early, full) = out.split_at_mut(partial);
                    for (at, (slot, &sum)) in early.iter_mut().zip(sums).enumerate() {
                        *slot = finish(sum, (first_row + at + 1) as f64);
                    }
                    full.iter_mut().zip(&sums[partial..]).for_each(|(slot, &sum)| *slot = finish(sum, window as f64));
                },
            );
        },
    )
}

type Terms<'a> = dyn Fn(&[f64], &mut [f64]) + Sync + 'a;
type Finish<'a> = dyn Fn(usize, &[f64], &mut [f64]) + Sync + 'a;

/// Each span of whole blocks is summed on its own, after the block before it.
fn in_spans(x: &[f64], window: usize, out: &mut [f64], terms: &Terms, finish: &Finish) -> Result<bool> {
    const SPAN: usize = 4096;
    let window = window.min(x.len()).max(1);
    let span = window * (SPAN / window).max(4);
    let room = x.len().min(span + window);
    let finite = AtomicBool::new(true);
    let (skipped, mut rest) = (x.len() - out.len(), out);
    let spans = (0..x.len()).step_by(span).map(|start| {
        let rows = start.max(skipped)..x.len().min(start + span);
        (start.saturating_sub(window), rest.split_off_mut(..rows.len()).unwrap_or_default(), rows)
    });
    parallel::for_each_with(
        spans,
        2 * span.min(room),
        || memory::zeros(2 * room),
        |scratch, (first, out, rows)| {
            let values = &x[first..rows.end];
            let (mapped, sums) = scratch[..2 * values.len()].split_at_mut(values.len());
            terms(values, mapped);
            if !check::all_finite(values) {
                finite.store(false, Relaxed);
            }
            window_sums(mapped, window, sums);
            finish(rows.start, &sums[rows.start - first..], out);
            Ok(())
        },
    )?;
    Ok(finite.into_inner())
}
