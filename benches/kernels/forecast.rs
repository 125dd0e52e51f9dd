use nns_rs::Columns;
use nns_rs::forecast::*;
use nns_rs::ndarray::{Array2, s};

use crate::case::default;
use crate::data::Data;

impl Data {
    fn panel(&self) -> Array2<f64> {
        let (series, x, n) = (self.series(), self.x(), self.n());
        let follower = (0..n).map(|t| series[(t + n - 1) % n] + x[t]).collect();
        self.side_by_side(vec![series, follower, x, self.sample(1)])
    }

    /// The first column is quarterly, and the second is a step late.
    fn ragged(&self) -> Array2<f64> {
        let mut panel = self.panel();
        for gaps in [s![..;3, 0], s![1..;3, 0], s![-1.., 1]] {
            panel.slice_mut(gaps).fill(f64::NAN);
        }
        panel
    }
}

cases! {
    seasonality(series) [50_000] = seasonality(&series, &default());
    seasonality_modulo(series) [50_000] =
        seasonality(&series, &SeasonalityOptions { modulo: vec![4, 6], modulo_only: false });
    arma(series) [50_000] = arma(&series, 14, &default());
    arma_both(series) [20_000] =
        arma(&series, 30, &with!(ArmaOptions { periods: Some(vec![12, 5]), method: Method::Both, shrink: true }));
    arma_linear(series) [200_000] =
        arma(&series, 30, &with!(ArmaOptions { periods: Some(vec![12]), method: Method::Linear }));
    arma_dynamic(series) [20_000] =
        arma(&series, 4, &with!(ArmaOptions { best: 3, dynamic: true, method: Method::Mean }));
    auto_arma(series) [100_000] = auto_arma(&series, 14, &default());
    auto_arma_period(x) [200_000] = auto_arma(&x, 14, &with!(AutoArmaOptions { period: Some(12) }));
    auto_arma_search(series) [5_000] = auto_arma(&series, 3, &with!(AutoArmaOptions {
        candidates: Some(vec![3, 6, 12]), validation: Some(12), search: Some(Search::Full)
    }));
    forecast_many(panel) [20_000] = forecast_many(&Columns::of(&panel)?, 6, &default());
    forecast_many_arma(panel) [10_000] = forecast_many(&Columns::of(&panel)?, 6, &Forecaster::Arma(default()));
    var_forecast(panel) [10_000] =
        var_forecast(&panel, 3, &with!(PanelOptions { lags: PerColumn::All(Lags::UpTo(2)) }));
    nowcast(ragged) [10_000] = nowcast(&ragged, 1, &default());

    // These are computed once, at first use, so each timing needs a new result.
    seasonality_and_season(series) [50_000] = seasonality(&series, &default())?.season();
    arma_and_bounds(series) [50_000] = arma(&series, 14, &default())?.lower();
}
