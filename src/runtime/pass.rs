//! Plain passes over an array, which a long one shares among threads. They are too brief to count or to cancel.

use std::ops::Range;

use super::blank::{self, Blank};
use super::{Result, memory, parallel};

/// A pass that only reads is shared from this many values, and one that writes from half as many.
const LONG: usize = 1 << 18;
const READ_SPAN: usize = LONG / 4;
const WRITE_SPAN: usize = READ_SPAN / 4;

/// A summary of `0..length`: that of the whole range, or if it is long, what `combine` makes of those of its spans.
/// The spans depend on the length alone.
#[inline(always)]
pub(crate) fn summarize<T: Send>(
    length: usize,
    summary: impl Fn(Range<usize>) -> T + Sync,
    combine: impl FnOnce(Vec<T>) -> T,
) -> T {
    if length < LONG { summary(0..length) } else { combine(of_spans(length, &summary)) }
}

#[inline(never)]
fn of_spans<T: Send>(length: usize, summary: &(dyn Fn(Range<usize>) -> T + Sync)) -> Vec<T> {
    let mut summaries = Vec::from_iter((0..length.div_ceil(READ_SPAN)).map(|_| None));
    parallel::briefly(summaries.iter_mut().enumerate(), READ_SPAN / 3, &|(span, slot)| {
        *slot = Some(summary(span * READ_SPAN..length.min((span + 1) * READ_SPAN)));
    });
    summaries.into_iter().flatten().collect()
}

/// A new array, of the `items` of each range of `0..length`.
#[inline(always)]
pub(crate) fn collect<T: Send + Copy, I: Iterator<Item = T>>(
    length: usize,
    items: impl Fn(Range<usize>) -> I + Sync,
) -> Result<Vec<T>> {
    write_spans(length, &|range, span| _ = span.collect(items(range)))
}

fn write_spans<T: Send + Copy>(length: usize, write: &(dyn Fn(Range<usize>, Blank<T>) + Sync)) -> Result<Vec<T>> {
    blank::build(length, |blank| {
        parallel::briefly(blank.chunks(WRITE_SPAN).enumerate(), WRITE_SPAN * 5 / 8, &|(index, span)| {
            write(index * WRITE_SPAN..index * WRITE_SPAN + span.len(), span);
        });
        Ok(())
    })
}

/// A copy of a slice.
pub(crate) fn copy<T: Send + Sync + Copy>(values: &[T]) -> Result<Vec<T>> {
    if values.len() <= WRITE_SPAN {
        return memory::collect(values.iter().copied());
    }
    write_spans(values.len(), &|range, span| _ = span.copy(&values[range]))
}

/// What `rule` makes of each value.
#[inline(always)]
pub(crate) fn map<A: Sync + Copy, T: Send + Copy>(values: &[A], rule: impl Fn(A) -> T + Sync + Copy) -> Result<Vec<T>> {
    collect(values.len(), |range| values[range].iter().map(move |&value| rule(value)))
}

/// What `rule` makes of each pair of values, as far as both go.
#[inline(always)]
pub(crate) fn zip<A: Sync + Copy, B: Sync + Copy, T: Send + Copy>(
    first: &[A],
    second: &[B],
    rule: impl Fn(A, B) -> T + Sync + Copy,
) -> Result<Vec<T>> {
    let pairs = |range: Range<usize>| first[range.clone()].iter().zip(&second[range]).map(move |(&a, &b)| rule(a, b));
    collect(first.len().min(second.len()), pairs)
}

/// Replaces each value by what `rule` makes of it.
#[inline(always)]
pub(crate) fn update<T: Send + Copy>(values: &mut [T], rule: impl Fn(T) -> T + Sync + Copy) {
    parallel::briefly(values.chunks_mut(READ_SPAN), READ_SPAN / 2, &|span| {
        span.iter_mut().for_each(move |value| *value = rule(*value));
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_visited_once_at_any_length() {
        for length in [0, 1, WRITE_SPAN, WRITE_SPAN + 1, LONG - 1, LONG, 2 * LONG + 5] {
            let numbers = collect(length, |range| range).unwrap();
            assert!(numbers.iter().copied().eq(0..length) && copy(&numbers).unwrap() == numbers);
            let mut doubled = map(&numbers, |number| 2 * number).unwrap();
            assert_eq!(zip(&doubled, &numbers, |a, b| a - b).unwrap(), numbers);
            update(&mut doubled, |number| number + 1);
            let total = summarize(length, |range| doubled[range].iter().sum::<usize>(), |parts| parts.iter().sum());
            assert_eq!(total, length * length);
        }
    }
}
