"""Stochastic dominance among eight stocks and two indexes with unequal histories (Yahoo Finance, through Matplotlib)"""

import matplotlib.pyplot as plt

import nns_rs as nns
from datasets import stock_returns


def run(folder):
    returns = stock_returns()
    for degree in (1, 2, 3):
        efficient = nns.efficient_set(returns, degree=degree, nan_policy="omit")
        print(f"Undominated at degree {degree}: {', '.join(efficient.names)}")
    tiers = nns.dominance_clusters(returns, degree=2, nan_policy="omit")
    best, worst = returns["DELL"], returns["XRX"]
    chance = nns.superiority(best, worst, nan_policy="omit")
    print(f"A month of {best.name} beats a month of {worst.name} with chance {chance.statistic:.2f}")
    likeness = nns.anova(returns, nan_policy="omit")
    print(f"Certainty that all ten are alike: {likeness.certainty:.2f}")

    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(16, 4.8), layout="constrained")
    likeness.plot(left)
    nns.dominance(best, worst, degree=2, nan_policy="omit").plot(middle)
    tiers.plot(right)
    figure.savefig(folder / "comparison.png", dpi=100)
    plt.close(figure)
