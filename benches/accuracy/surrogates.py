"""Measures the size and the power of the surrogate test."""

import numpy as np
from page import publish, table
from scipy.signal import lfilter
from scipy.stats import zscore

import nns_rs as nns

LENGTH, SERIES, SURROGATES, LEVEL = 400, 300, 19, 0.05
BURN_IN = 2000
METHOD = f"""
Rejections in percent at a nominal {LEVEL:.0%}: the size of the [surrogate test](surrogates.md) where its null is
true, and its power where it is false. Each row has {SERIES} series of {LENGTH} values, so the standard error is
1.3 points at 5%. Each test has {SURROGATES} IAAFT surrogates. The textbook test is `prediction_error` with neither
normal scores nor matched ends. `python benches/accuracy/surrogates.py` makes the table.
"""

TESTS = {
    "default": {},
    "`prediction_error`": dict(statistic="prediction_error"),
    "textbook": dict(statistic="prediction_error", gaussianize=False, trim=0),
}


def linear(rng, *coefficients):
    return zscore(lfilter([1], [1, *np.negative(coefficients)], rng.normal(size=BURN_IN + LENGTH))[BURN_IN:])


def henon(rng):
    return zscore(nns.henon(LENGTH, initial=rng.uniform(-0.1, 0.1, 2))[:, 0])


def lorenz(rng):
    return zscore(nns.lorenz(LENGTH, dt=0.1, initial=rng.uniform(1, 2, 3), discard=500)[:, 0])


def threshold(rng):
    values = [0.0]
    for shock in rng.normal(size=100 + LENGTH):
        values.append((-0.5 if values[-1] <= 0 else 0.4) * values[-1] + shock)
    return np.array(values[-LENGTH:])


LINEAR = {
    "AR(1), 0.9": lambda rng: linear(rng, 0.9),
    "exp of it": lambda rng: np.exp(linear(rng, 0.9)),
    "its cube": lambda rng: linear(rng, 0.9) ** 3,
    "it rounded to about nine levels": lambda rng: np.round(1.5 * linear(rng, 0.9)),
    "independent lognormal": lambda rng: rng.lognormal(size=LENGTH),
    "AR(2), 1.9 and −0.98: a sharp resonance": lambda rng: linear(rng, 1.9, -0.98),
    "exp of half of it": lambda rng: np.exp(linear(rng, 1.9, -0.98) / 2),
    "AR(2), 1.9 and −0.9001: ends far apart": lambda rng: linear(rng, 1.9, -0.9001),
}
NONLINEAR = {
    "Hénon": henon,
    "Hénon with noise of equal variance": lambda rng: henon(rng) + rng.normal(size=LENGTH),
    "the sum of five Hénon series": lambda rng: sum(henon(rng) for _ in range(5)),
    "Lorenz, dt = 0.1, with 25% noise": lambda rng: lorenz(rng) + 0.25 * rng.normal(size=LENGTH),
    "threshold AR(1), −0.5 and 0.4": threshold,
}


def rejections(make) -> list[str]:
    rng = np.random.default_rng(1)
    series = [make(rng) for _ in range(SERIES)]
    pvalues = (
        [nns.surrogate_test(x, count=SURROGATES, seed=rng, **test).pvalue for x in series] for test in TESTS.values()
    )
    return [f"{100 * np.mean(np.array(row) <= LEVEL):.1f}" for row in pvalues]


def main() -> None:
    groups = (("true", LINEAR), ("false", NONLINEAR))
    rows = [[name, null, *rejections(make)] for null, processes in groups for name, make in processes.items()]
    publish("Surrogate tests", f"{METHOD}\n{table(['process', 'null', *TESTS], rows)}")


if __name__ == "__main__":
    main()
