"""Downside risk of eight stocks and two indexes, monthly from 1990 to 2022 (Yahoo Finance, through Matplotlib)"""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import nns_rs as nns
from datasets import stock_returns


def run(folder: Path) -> None:
    returns = stock_returns()
    risk = pd.DataFrame(
        {
            "chance of a loss": nns.lpm(0, 0, returns, nan_policy="omit"),
            "mean shortfall": nns.lpm(1, 0, returns, nan_policy="omit"),
            "downside deviation": nns.lpm(2, 0, returns, nan_policy="omit") ** 0.5,
            "5% value at risk": nns.lpm_var(0.05, 0, returns, nan_policy="omit"),
        }
    )
    print(risk.to_string(float_format="{:.1%}".format))
    quadrants = nns.pm_matrix(1, "mean", returns, nan_policy="omit")
    falling, rising = (quadrants.to_frame(matrix).loc["^GSPC", "^IXIC"] for matrix in ("co_lpm", "co_upm"))
    print(f"The S&P 500 and the Nasdaq share {falling / rising:.2f} times as much of their falls as of their rises.")

    figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
    rolling = nns.rolling_lpm(2, 0, returns[["AAPL", "MSFT", "^GSPC"]], window=36) ** 0.5
    rolling.plot(ax=left, ylabel="downside deviation", title="Downside deviation over 36 months")
    quadrants.plot(right, matrix="co_lpm").set_title("Falling together")
    figure.savefig(folder / "downside-risk.png")
    plt.close(figure)
