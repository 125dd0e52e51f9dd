"""Scenarios for the S&P 500 at chosen correlations with its last ten years (Yahoo Finance, through Matplotlib)"""

import matplotlib.pyplot as plt
import numpy as np

import nns_rs as nns
from datasets import stock_returns


def run(folder):
    growth = np.log1p(stock_returns()["^GSPC"].iloc[-120:]).cumsum().rename("log growth of the S&P 500")
    alike = nns.meboot(growth, seed=0)
    grid = nns.monte_carlo(growth, count=10, step=0.05, drift_scale=0.5, anchor="start", seed=0)
    miss = np.abs(grid.achieved - grid.rho).max()
    print(f"{len(grid.rho)} scenarios at half the drift of {grid.slope:.2%} a month, from correlation 1 to -1")
    print(f"  The worst misses its Spearman target by {miss:.4f}")

    figure, (left, right) = plt.subplots(1, 2, figsize=(14, 4.8), layout="constrained")
    alike.plot(left).set_title("Ranks and drift kept")
    grid.plot(right).set_title("Half the drift, every correlation")
    figure.savefig(folder / "bootstrap.png", dpi=100)
    plt.close(figure)
