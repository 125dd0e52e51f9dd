"""Dependence beside Pearson's correlation: weekly CO₂ at Mauna Loa (Keeling and Whorf, shipped with statsmodels)"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from statsmodels.datasets import co2

import nns_rs as nns


def weekly_table():
    level = co2.load_pandas().data["co2"]
    columns = {
        "day of the year": level.index.day_of_year,
        "CO₂ (ppm)": level,
        "seasonal excess": level - level.rolling(52, center=True).mean(),
        "rise in a month": level.diff(4),
        "rise in a year": level.diff(52),
    }
    return pd.DataFrame(columns).dropna()


def run(folder):
    table = weekly_table()
    found, pearson = nns.dependence_matrix(table), table.corr().abs().to_numpy()
    gap = np.triu(found.dependence - pearson)
    first, second = table.columns[list(np.unravel_index(gap.argmax(), gap.shape))]
    pair = nns.dependence(table[first], table[second])
    chance = nns.dependence_test(table[first], table[second], seed=0)
    print(f"Over {len(table)} weeks, the two measures differ most for '{first}' and '{second}':")
    print(f"  Pearson's correlation {table[first].corr(table[second]):.2f}, dependence {pair.dependence:.2f}")
    print(f"  shuffles score {chance.null_lower:.2f} to {chance.null_upper:.2f} (a guide: weeks are not independent)")

    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(16, 4.8), layout="constrained")
    figure.colorbar(left.imshow(pearson, vmin=0, vmax=1, cmap="Blues"), label="absolute correlation")
    left.set_xticks(range(len(pearson)), table.columns, rotation=45, ha="right", rotation_mode="anchor")
    left.set_yticks(range(len(pearson)), table.columns)
    left.set_title("Pearson's correlation")
    for (row, column), value in np.ndenumerate(pearson):
        left.text(column, row, f"{value:.2f}", ha="center", va="center", size="small", c="w" if value > 0.6 else "k")
    found.plot(middle)
    pair.plot(right)
    figure.savefig(folder / "dependence.png", dpi=100)
    plt.close(figure)
