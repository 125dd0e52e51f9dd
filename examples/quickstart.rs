//! Downside risk, dependence and a regression scored on held-out rows: `cargo run --example quickstart`.

use nns_rs::{dependence, moments, regression};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

fn main() -> nns_rs::Result<()> {
    // A simulated market, and a straddle on it, which gains from a move either way.
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
    let mut noise = |spread: f64| spread * random.sample::<f64, _>(StandardNormal);
    let market: Vec<f64> = (0..5000).map(|_| noise(0.04)).collect();
    let straddle: Vec<f64> = market.iter().map(|change| change.abs() - 0.03 + noise(0.005)).collect();

    println!("chance of a loss    {:.3}", moments::lpm(0.0, 0.0, &straddle)?);
    println!("downside deviation  {:.4}", moments::lpm(2.0, 0.0, &straddle)?.sqrt());
    println!("5% value at risk    {:.4}", moments::lpm_var(0.05, 0.0, &straddle)?);

    let link = dependence::dependence(&market, &straddle, &Default::default())?;
    println!("correlation {:.2}, but dependence {:.2}", link.correlation, link.dependence);

    let ((x, new_x), (y, new_y)) = (market.split_at(4000), straddle.split_at(4000));
    let predicted = regression::regression(x, y, &Default::default())?.predict(new_x)?;
    let squared_error: f64 = predicted.iter().zip(new_y).map(|(guess, truth)| (guess - truth).powi(2)).sum();
    let variance = moments::moments(new_y, &Default::default())?.variance;
    println!("R² on held-out rows {:.3}", 1.0 - squared_error / new_y.len() as f64 / variance);
    Ok(())
}
