"""Dependence beside Pearson's correlation: US economy, 1959 to 2009 (FRED and BLS data, shipped with statsmodels)"""

import matplotlib.pyplot as plt
import numpy as np
from statsmodels.datasets import macrodata

import nns_rs as nns

SERIES = {
    "realgdp": "real GDP",
    "realgovt": "government",
    "m1": "money",
    "tbilrate": "T-bill rate",
    "infl": "inflation",
    "unemp": "unemployment",
}


def run(folder):
    table = macrodata.load_pandas().data[list(SERIES)].rename(columns=SERIES)
    found, pearson = nns.dependence_matrix(table), table.corr().abs().to_numpy()
    first, second = table.columns[list(np.unravel_index(np.argmax(found.dependence - pearson), pearson.shape))]
    pair = nns.dependence(table[first], table[second])
    chance = nns.dependence_test(table[first], table[second], seed=0)
    print(f"Of {len(SERIES)} series over {len(table)} quarters, the measures differ most for {first} and {second}:")
    print(f"  Pearson's correlation {table[first].corr(table[second]):.2f}, dependence {pair.dependence:.2f}")
    print(f"  shuffled rows score {chance.null_lower:.2f} to {chance.null_upper:.2f} (a guide only: the series drift)")

    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(16, 4.8), layout="constrained")
    figure.colorbar(left.imshow(pearson, vmin=0, vmax=1, cmap="Blues"), label="absolute correlation")
    left.set_xticks(range(len(SERIES)), table.columns, rotation=45, ha="right", rotation_mode="anchor")
    left.set_yticks(range(len(SERIES)), table.columns)
    left.set_title("Pearson's correlation")
    for (row, column), value in np.ndenumerate(pearson):
        left.text(column, row, f"{value:.2f}", ha="center", va="center", size="small", c="w" if value > 0.6 else "k")
    found.plot(middle)
    pair.plot(right)
    figure.savefig(folder / "dependence.png", dpi=100)
    plt.close(figure)
