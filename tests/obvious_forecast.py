"""The blend and the nowcast written straight from their formulas, for the tests to compare with."""

import itertools
from types import SimpleNamespace

import numpy as np

import nns_rs as nns


def season_of(x):
    time, steps = np.arange(len(x)), len(x) - 1
    residuals = x - np.polyval(np.polyfit(time, x, 1), time)
    if steps < 4 or np.abs(residuals).max() <= 1e-14 * np.abs(x).max():
        return 1
    costs = []
    for share in (0, 0.5, 1):
        z = residuals[1:] - share * residuals[:-1]
        z -= z.mean()
        total = z @ z
        costs.append(((steps - 1) * np.log(total / (steps - 1)), 1))
        for p in range(2, min(steps // 2, 400) + 1):
            explained = np.sum(np.bincount(time[1:] % p, z) ** 2 / np.bincount(time[1:] % p))
            between, within = explained / (p - 1), max(total - explained, 1e-12 * total) / (steps - p)
            if between > within:
                penalty = 5 + (0 if p in (4, 7, 12, 24, 52) else 4 * np.log(p))
                costs.append(((steps - p) * np.log(within) + (p - 1) * np.log(between) + penalty, p))
    return min(costs)[1]


def adjustment(x, m):
    """The shift and the factor of each phase."""
    if m == 1:
        return np.zeros(1), np.ones(1)
    trend = np.convolve(x, np.ones(m) / m if m % 2 else np.r_[0.5, np.ones(m - 1), 0.5] / m, "valid")
    time = m // 2 + np.arange(len(trend))
    phase = time % m

    def means(d, weights=1.0):
        return np.bincount(phase, d * weights) / np.bincount(phase, np.ones(len(d)) * weights)

    def noise(d):
        return d - means(d)[phase]

    d, ratio = x[time] - trend, x[time] / trend
    is_factor = x.min() > 0 and np.sum((noise(ratio) * trend) ** 2) < 0.9 * np.sum(noise(d) ** 2)
    d = ratio if is_factor else d
    recent = means(d, 0.7 ** ((time[-1] - time) // m))
    within, between = np.sum(noise(d) ** 2) / (len(d) - m), np.sum((means(d)[phase] - d.mean()) ** 2) / (m - 1)
    kept = max(0, 1 - within / between)
    if is_factor:
        return np.zeros(m), 1 + kept * (recent / recent.mean() - 1)
    return kept * (recent - recent.mean()), np.ones(m)


def recent_mean(values):
    return np.average(values, weights=0.95 ** np.arange(len(values))[::-1])


def blend(x, horizon, period=None):
    n, m = len(x), period or season_of(x)
    m = m if n > 2 * m else 1
    shift, factor = (values[np.arange(n + horizon) % m] for values in adjustment(x, m))
    y = (x - shift[:n]) / factor[:n]
    drift = np.polyfit(np.arange(n), y, 1)[0]
    alpha, beta, gamma = np.array(list(itertools.product((0.05, 0.2, 0.5, 1), (0, 0.2), (0.5, 1)))).T
    level, slope, errors = np.full(16, y[0]), np.zeros(16), []
    for t in range(1, n):
        predicted = level + gamma * drift + 0.9 * slope
        errors.append(y[t] - predicted)
        level, slope = predicted + np.maximum(alpha, 1 / (t + 1)) * errors[-1], 0.9 * slope + alpha * beta * errors[-1]
    squares = np.square(errors).sum(axis=0)
    weights = (squares.min() / squares) ** 8
    weights /= weights.sum()
    ahead = np.arange(1, horizon + 1)
    reach = np.cumsum(0.9**ahead)[:, None]
    paths = level + ahead[:, None] * gamma * drift + reach * slope
    response = np.r_[1, alpha * (1 + beta * reach) @ weights][:horizon]
    surprises, path = errors @ weights, paths @ weights
    noise = recent_mean(surprises**2) * (1 + (9 + m) / n)
    variance = noise * np.cumsum(response**2) * (1 + 2 * (ahead - 1) / n) + (ahead - 1) ** 2 * min(drift**2, noise)
    variance = factor[n:] ** 2 * (variance + (paths - path[:, None]) ** 2 @ weights)
    mean = path * factor[n:] + shift[n:]
    return SimpleNamespace(season=m, mean=mean, variance=variance, factor=factor[n:], response=response, e=surprises)


def timeline(column, rows):
    seen = np.flatnonzero(~np.isnan(column))
    step = np.sort(np.diff(seen))[(len(seen) - 2) // 2]
    grid = np.arange(seen[-1], seen[0] - 1, -step)[::-1]
    line = blend(np.interp(grid, seen, column[seen]), -(-(rows - 1 - seen[-1]) // step))
    line.e -= line.e.mean()
    line.step, line.grid, line.total = step, grid, lambda row: np.interp(row, grid, np.r_[0, line.e.cumsum()])
    return line


def select(e, candidates):
    """The candidates taken and the design matrix, whose last row is the step to predict."""
    n, taken, design = len(e), [], np.ones((len(e) + 1, 1))

    def rss(design):
        return np.sum((e - design[:n] @ np.linalg.lstsq(design[:n], e)[0]) ** 2)

    while len(taken) < 5:
        offers = [
            (n * np.log(rss(design) / rss(wider)) - terms * np.log(n * len(candidates)), key, wider)
            for key, z in candidates.items()
            for terms, wider in [(1, np.c_[design, z]), (2, np.c_[design, z, np.abs(z)])]
            if key not in taken and wider.shape[1] - 1 <= n / 10
        ]
        gain, key, wider = max(offers, key=lambda offer: offer[0], default=(0, None, None))
        if gain <= 0:
            break
        taken, design = [*taken, key], wider
    return taken, design


def surprise(lines, target, row, lags):
    """The predicted surprise, the share left unexplained and the candidates taken."""
    own, candidates = lines[target], {}
    rows, e, n = np.r_[own.grid[1:], row], own.e, len(own.e)
    for c, line in enumerate(lines):
        for lag in [0] * (c != target) + list(range(1, lags + 1)):
            low, high = row - (lag + 1) * own.step, min(row - lag * own.step, line.grid[-1])
            if high > low:
                candidates[c, lag] = line.total(rows - (row - high)) - line.total(rows - (row - low))
    taken, design = select(e, candidates)
    if not taken:
        return 0, 1, []
    fitted = design @ np.linalg.lstsq(design[:n], e)[0]
    values = np.column_stack([candidates[key] for key in taken])
    curved = np.clip(nns.regression(values[:n], e, task="regression").predict(values[n:])[0], e.min(), e.max())
    squares = (e - fitted[:n]) ** 2
    left = max(recent_mean(squares) / recent_mean(e**2), squares.sum() / (e @ e)) * (n - 1) / (n - design.shape[1])
    return (fitted[n] + curved) / 2, min(1, left + (fitted[n] - curved) ** 2 / (4 * recent_mean(e**2))), taken


def nowcast(x, horizon, lags, weights):
    """For each column: its multivariate path, mean and variance after its last observation, and its predictors."""
    rows = len(x) + horizon
    lines = [timeline(column, rows) for column in x.T]
    for target, line in enumerate(lines):
        last, count = line.grid[-1], len(line.mean)
        grid = last + line.step * np.arange(count + 1)
        predicted, left, taken = zip(*(surprise(lines, target, row, lags) for row in grid[1:]), strict=True)
        others = [np.mean([c != target for c, _ in keys]) if keys else 0 for keys in taken]
        share, left = np.full(count, 0.5) if weights == "equal" else np.array(others), np.array(left)
        variance = np.convolve(line.response**2, left + (1 - share) ** 2 * (1 - left))[:count]
        paths = [line.mean + line.factor * np.convolve(line.response, w * predicted)[:count] for w in (share**0, share)]
        ends = [np.r_[x[last, target], path] for path in paths]
        ends.append(np.r_[0, line.variance * variance / np.cumsum(line.response**2)])
        yield *(np.interp(np.arange(last + 1, rows), grid, end) for end in ends), sorted(set().union(*taken))
