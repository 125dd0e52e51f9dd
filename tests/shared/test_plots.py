"""Plots carry the user's names, and their labels stay apart."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import nns_rs as nns

MONTHS = pd.date_range("2001-01-01", periods=60, freq="MS", name="month")
SALES = pd.Series(np.random.default_rng(0).normal(size=60), MONTHS, name="sales")


@pytest.mark.parametrize("function", [nns.acf, nns.periodogram, lambda x: nns.ccf(x, x**2)])
def test_the_title_names_the_series(function):
    assert "sales" in function(SALES).plot().get_title()


@pytest.mark.parametrize("function", [nns.despike, lambda x: nns.forecast_many(x.to_frame(), 3)])
def test_the_time_axis_is_the_index(function):
    ax = function(SALES).plot()
    assert ax.get_xlabel() == "month"
    assert ax.lines[0].get_xdata()[-1] == MONTHS[-1]


@pytest.mark.parametrize("span", [3, 30, 90, 3000])
def test_labels_of_a_logarithmic_axis_stay_apart(span):
    ax = nns.correlation_sum(SALES, dimension=1, radii=np.geomspace(4 / span, 4, 9)).plot()
    ax.figure.draw_without_rendering()
    labels = [label for label in ax.get_xticklabels(which="both") if label.get_text()]
    boxes = sorted((label.get_window_extent() for label in labels), key=lambda box: box.x0)
    assert len(boxes) > 1
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))
