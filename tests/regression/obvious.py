"""Slow, obvious versions of parts of the method that ovvo-nns cannot check."""

import numpy as np
from scipy import stats

import nns_rs as nns


def strength(x, y):
    dependence = nns.dependence(x, y, asymmetric=True).dependence
    return (dependence + nns.copula(np.column_stack([x, x, y]))) / 2


def held_out_errors(x, y, **kept):
    """y less its prediction from the other folds, which are dealt out in sorted order."""
    x = x.reshape(len(y), -1)
    fold = np.empty(len(y), int)
    fold[np.lexsort([y, *x.T[::-1]])] = np.arange(len(y)) % 5
    errors = np.empty(len(y))
    for held in (fold == number for number in set(fold)):
        errors[held] = y[held] - nns.regression(x[~held], y[~held], **kept).predict(x[held])
    return errors


def offsets(errors, level):
    n, tail = len(errors), (1 - level) / 2
    if tail * (n + 1) >= 1:
        return np.quantile(errors, [tail, 1 - tail], method="weibull")
    reach = stats.t.ppf(1 - tail, n - 1) * errors.std(ddof=1) * np.sqrt(1 + 1 / n)
    return min(errors.mean() - reach, errors.min()), max(errors.mean() + reach, errors.max())


def window(ordered, rank, reach):
    a, b = (ordered[np.clip(r, 1, len(ordered)) - 1] for r in (rank - reach, rank + reach))
    if a < b:
        return a, b
    return (ordered[ordered < a].max(), b) if a > ordered[0] else (a, ordered[ordered > b].min())


def hazard(x, at, degree):
    x = np.sort(x)
    reach = max(1, min(10, len(x) - 1) // 2)
    a, b = np.transpose([window(x, rank, reach) for rank in range(1, len(x) + 1)])
    slopes = (nns.lpm_ratio(degree, b, x) - nns.lpm_ratio(degree, a, x)) / (b - a)
    # Dividing by a power of two keeps whole numbers from being rounded.
    density = np.maximum(nns.regression(x / 1024, slopes, task="regression").predict(at / 1024), 0)
    inside = (at >= x[0]) & (at < x[-1])
    rates = np.where(at < x[0], 0, np.inf)
    rates[inside] = density[inside] / nns.upm_ratio(degree, at[inside], x)
    return rates


def joint_hazard(x, point):
    n, p = x.shape
    reach = int(np.ceil(n ** ((p + 3) / (p + 4)) / 4))
    a, b = np.transpose([window(np.sort(x[:, j]), (x[:, j] <= point[j]).sum(), reach) for j in range(p)])
    exposure = np.clip(x - a, 0, b - a).prod(axis=1).sum()
    return ((a < x) & (x <= b)).all(axis=1).sum() / exposure if exposure else 0.0
