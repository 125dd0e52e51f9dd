"""Real data that several parts of the demo share."""

import pandas as pd
from matplotlib.cbook import get_sample_data


def stock_returns() -> pd.DataFrame:
    """Monthly returns of eight stocks and two indexes from 1990 to 2022, missing before a stock was listed.

    The prices are from Yahoo Finance, and ship with Matplotlib.
    """
    prices = pd.read_csv(get_sample_data("Stocks.csv", asfileobj=False), comment="#", index_col=0, parse_dates=True)
    return prices[prices.index.day == 1].dropna(how="all").pct_change(fill_method=None).iloc[1:]
