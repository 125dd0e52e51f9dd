use nns_rs::Table;
use nns_rs::breaks::*;

use crate::case::default;

fn on<'a>(x: impl Into<Table<'a>>) -> Option<Table<'a>> {
    Some(x.into())
}

fn central(kind: SupFKind) -> SupFOptions {
    with!(SupFOptions { kind, min_size: MinSize::Share(0.45) })
}

fn robust(breaks: BreakCount) -> BaiPerronOptions {
    with!(BaiPerronOptions { breaks, hac: true })
}

fn penalized(min_size: usize) -> BaiPerronOptions {
    with!(BaiPerronOptions { breaks: BreakCount::Penalty(30.0), min_size: MinSize::Rows(min_size) })
}

cases! {
    chow_test(y, x = table(2), n) [100_000] = chow_test(&y, on(&x), &[n / 2]);
    sup_f_test_mean(y) [100_000] = sup_f_test(&y, None, &default());
    sup_f_test_regression(y, x = table(2)) [100_000] = sup_f_test(&y, on(&x), &default());
    sup_f_test_hac(y, x = table(2)) [20_000] = sup_f_test(&y, on(&x), &with!(SupFOptions { hac: true }));
    sup_f_test_ave(y) [40, 100_000] = sup_f_test(&y, None, &central(SupFKind::Ave));
    sup_f_test_exp(y, x) [40, 100_000] = sup_f_test(&y, on(&x), &central(SupFKind::Exp));
    cusum_test_ols(y, x = table(2)) [100_000] = cusum_test(&y, on(&x), &default());
    cusum_test_recursive(y, x = table(2)) [100_000] =
        cusum_test(&y, on(&x), &with!(CusumOptions { kind: CusumKind::Recursive }));
    bai_perron_mean(y) [30_000] = bai_perron(&y, None, &default());
    bai_perron_sequential(y) [30_000] = bai_perron(&y, None, &robust(BreakCount::Sequential));
    bai_perron_mean_penalty(y) [100_000] = bai_perron(&y, None, &penalized(1));
    bai_perron_regression(y, x = table(2)) [3_000] = bai_perron(&y, on(&x), &robust(BreakCount::Exactly(3)))
        => predict(on(&x), -1);
    bai_perron_penalty(y, x) [3_000] = bai_perron(&y, on(&x), &penalized(5)) => predict(on(&x), -1);
}
