use nns_rs::comparison::*;

use crate::case::default;
use crate::data::Data;

fn degree(degree: usize) -> DominanceOptions {
    with!(DominanceOptions { degree })
}

fn continuous() -> DominanceOptions {
    with!(DominanceOptions { cdf: Cdf::Continuous })
}

impl Data {
    fn above_x(&self) -> Vec<f64> {
        self.x().into_iter().map(|x| x + 1.0).collect()
    }
}

cases! {
    anova(x = table(2)) [10_000] = anova(&x, &with!(AnovaOptions { seed: Some(1) }));
    anova_medians(x = table(2)) [100_000] =
        anova(&x, &with!(AnovaOptions { center: Center::Median, compare: Compare::Centers, seed: Some(1) }));
    anova_robust(x = table(5)) [10_000] =
        anova(&x, &with!(AnovaOptions { robust: true, resamples: 30, seed: Some(1) }));
    anova_permutations(x = table(3)) [10_000] = anova(&x, &with!(AnovaOptions { permutations: 49, seed: Some(1) }));
    superiority(x, y) [200_000] = superiority(&x, &y, &default());
    dominates(above_x, x) [200_000] = dominates(&above_x, &x, &default());
    dominates_degree_3(positive, x) [200_000] = dominates(&positive, &x, &degree(3));
    dominance(x, positive) [200_000] = dominance(&x, &positive, &continuous()) => curves();
    efficient_set_degree_1(x = table(150)) [5_000] = efficient_set(&x, &default());
    efficient_set_continuous(x = table(150)) [5_000] = efficient_set(&x, &continuous());
    efficient_set_degree_2(x = table(150)) [5_000] = efficient_set(&x, &degree(2));
    efficient_set_degree_3(x = table(150)) [5_000] = efficient_set(&x, &degree(3));
    dominance_clusters(x = table(150)) [5_000] = dominance_clusters(&x, 3, &degree(2));
}
