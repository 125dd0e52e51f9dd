//! Finding a position in a sequence.

/// The first of `0..length` that is not `before`. It is quickest, and free of branches, just past the `hint`.
#[inline(always)]
pub(crate) fn advance(length: usize, hint: usize, before: impl Fn(usize) -> bool) -> usize {
    const LOOKAHEAD: usize = 4;
    let (mut low, mut high) = (0, length);
    if hint == 0 || before(hint - 1) {
        low = hint;
        if hint + LOOKAHEAD <= length {
            for ahead in 0..LOOKAHEAD {
                low += usize::from(before(hint + ahead));
            }
            if low < hint + LOOKAHEAD {
                return low;
            }
        }
        // Gallop, since the answer is seldom far.
        let mut step = 1;
        while low + step <= length && before(low + step - 1) {
            (low, step) = (low + step, 2 * step);
        }
        high = length.min(low + step - 1);
    }
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = std::hint::select_unpredictable(before(middle), (middle + 1, high), (low, middle));
    }
    low
}

/// The position of the least score, and the first of equals: the simplest of the best models.
pub(crate) fn first_least(scores: &[f64]) -> usize {
    (1..scores.len()).fold(0, |best, at| if scores[at] < scores[best] { at } else { best })
}
