"""Structural breaks (the Nile at Aswan: Cobb, 1978; US quarterly data: Federal Reserve Bank of St. Louis)"""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from statsmodels.datasets import macrodata, nile

import nns_rs as nns


def run(folder: Path) -> None:
    flow = nile.load_pandas().data.set_index("year")["volume"].rename(int)
    test, river = nns.sup_f_test(flow), nns.bai_perron(flow)
    (before, after), (first, last) = river.coefficients[:, 0], flow.index[river.intervals[0]]
    print(f"The Nile's flow fell from {before:.0f} to {after:.0f} in {river.labels[0]} (p = {test.pvalue:.1g}).")
    print(f"The 95% interval for that date is {first} to {last}.")

    economy = macrodata.load_pandas().data
    economy = economy.set_axis(pd.period_range("1959Q1", periods=len(economy), freq="Q", name="quarter"))[1:]
    rate, inflation = economy["tbilrate"].rename("Treasury bill rate, %"), economy["infl"].rename("inflation")
    policy = nns.bai_perron(rate, inflation, breaks="lwz", hac=True)
    print("How the US Treasury bill rate followed inflation, with errors that allow for autocorrelation:")
    print(policy.to_frame().to_string(float_format="{:.2f}".format))

    figure, axes = plt.subplots(2, 2, figsize=(12, 7), layout="constrained")
    for result, ax in zip((river, test, nns.cusum_test(flow, kind="recursive"), policy), axes.flat, strict=True):
        result.plot(ax)
    figure.savefig(folder / "breaks.png")
    plt.close(figure)
