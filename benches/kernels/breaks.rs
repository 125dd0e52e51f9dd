use divan::Bencher;
use nns_rs::breaks::{self, BaiPerronOptions, BreakCount, MinSize};

use crate::normal;

fn cut(breaks: BreakCount) -> BaiPerronOptions {
    BaiPerronOptions { breaks, min_size: MinSize::Rows(5), ..Default::default() }
}

#[divan::bench(args = [1_000, 100_000])]
fn sup_f_test(bencher: Bencher, n: usize) {
    let (y, x) = (normal(n, 1), normal(n, 2));
    bencher.bench(|| breaks::sup_f_test(&y, Some((&x).into()), &Default::default()));
}

#[divan::bench(args = [1_000, 100_000])]
fn mean_with_a_penalty(bencher: Bencher, n: usize) {
    let y = normal(n, 1);
    bencher.bench(|| breaks::bai_perron(&y, None, &cut(BreakCount::Penalty(25.0))));
}

#[divan::bench(args = [1_000, 5_000])]
fn regression_with_a_count(bencher: Bencher, n: usize) {
    let (y, x) = (normal(n, 1), normal(n, 2));
    bencher.bench(|| breaks::bai_perron(&y, Some((&x).into()), &cut(BreakCount::Exactly(5))));
}
