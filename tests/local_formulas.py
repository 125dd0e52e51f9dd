"""Slow, obvious versions of the local smoothers, and the awkward data that their fast routes must survive."""

import json
from functools import cache
from pathlib import Path

import numpy as np

WORKED_X = np.arange(1.0, 13)
WORKED_Y = np.array([3.0, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12])

LAYOUTS = {
    "even": lambda rng, n: rng.uniform(0, 4, n),
    "skewed": lambda rng, n: rng.lognormal(0, 1.5, n),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n),
    "clustered": lambda rng, n: rng.choice([0.0, 1.0, 5.0], n) + 1e-3 * rng.normal(size=n),
    "tied": lambda rng, n: np.round(rng.normal(size=n), 1),
}


@cache
def from_r(name):
    """What smoothers/local_fixtures.R kept under this name."""
    return np.array(json.loads((Path(__file__).parent / "smoothers/local_fixtures.json").read_text())[name])


def sample(rng, n, layout="even", columns=1):
    x = np.column_stack([LAYOUTS[layout](rng, n) for _ in range(columns)])
    return x, np.sin(2 * x[:, 0]) + 0.3 * rng.normal(size=n)


def probes(x):
    """Some rows, and points between and just beyond them."""
    low, high = x.min(axis=0), x.max(axis=0)
    return np.vstack([x[:12], low + np.linspace(-0.1, 1.1, 13)[:, None] * (high - low)])


def trimmed_deviations(x):
    trim = -(-len(x) // 10)
    return np.sort(x, axis=0)[trim:-trim].std(axis=0, ddof=1)


def loess_rows(x, points, span, degree, weights=None):
    """The matrix that takes y to the loess at the points."""
    n, columns = x.shape
    units, rows = trimmed_deviations(x), []
    for point in points:
        z = (x - point) / units
        distances = np.linalg.norm(z, axis=1)
        radius = np.sort(distances)[min(n, int(n * span + 1e-5)) - 1] * np.sqrt(max(span, 1))
        inside = distances < radius
        w = np.where(inside, (1 - (distances / radius) ** 3) ** 3, 0) if inside.any() else distances == radius
        roots = np.sqrt(w * (1.0 if weights is None else weights))
        products = [z[:, i] * z[:, j] for i in range(columns) for j in range(i, columns)]
        terms = np.column_stack([np.ones(n), z, *products]) * roots[:, None]
        for count in [1, 1 + columns, terms.shape[1]][degree::-1]:
            q, r = np.linalg.qr(terms[:, :count])
            if (np.diag(r) ** 2 > 1e-10 * (terms[:, :count] ** 2).sum(axis=0)).all():
                rows.append(np.linalg.solve(r, q.T)[0] * roots)
                break
    return np.array(rows)


def kernel_shape(t, kernel):
    if kernel == "gaussian":
        return np.exp(-(t**2) / 2)
    return np.maximum(1 - t**2 / 5, 0) if kernel == "epanechnikov" else 1.0 * (t**2 < 3)


def kernel_rows(x, points, bandwidth, degree, kernel="gaussian", left_out=False):
    """The matrix that takes y to the kernel fit at the points. With `left_out`, point i does without row i."""
    rows = []
    for index, point in enumerate(points):
        z = (x - point) / bandwidth
        allowed = np.arange(len(x)) != (index if left_out else -1)
        squares = np.where(allowed, (z**2).sum(axis=1), np.inf)
        w = np.exp((squares.min() - squares) / 2) if kernel == "gaussian" else kernel_shape(z, kernel).prod(axis=1)
        w = w * allowed
        is_line = degree == 1 and w.any()
        w = w if w.any() else 1.0 * np.isclose(squares, squares.min(), rtol=2e-9, atol=0)
        w = w / w.sum()
        if is_line:
            apart = (x - x[w.argmax()]) / bandwidth
            apart -= w @ apart
            covariance = apart.T @ (apart * w[:, None]) + 1e-10 * np.eye(x.shape[1])
            w = w * (1 - apart @ np.linalg.solve(covariance, w @ z))
        rows.append(w)
    return np.array(rows)


def assert_linear_smoother(model, y, at_rows, points, at_points, weights=None, tolerance=1e-8):
    """A model's fits, degrees of freedom and standard errors are those of its matrices."""
    w = np.ones(len(y)) if weights is None else weights
    reach = np.maximum(np.abs(at_points).sum(axis=1), 1)
    np.testing.assert_allclose(model.fitted, at_rows @ y, rtol=0, atol=tolerance)
    np.testing.assert_allclose(model.predict(points) / reach, at_points @ y / reach, rtol=0, atol=tolerance)
    np.testing.assert_allclose(model.edf, np.trace(at_rows), rtol=tolerance)
    degrees = len(y) - 2 * np.trace(at_rows) + w @ at_rows**2 @ (1 / w)
    sigma = np.sqrt(w @ (y - at_rows @ y) ** 2 / degrees)
    np.testing.assert_allclose(model.sigma, sigma, rtol=100 * tolerance)
    se = sigma * np.sqrt(at_points**2 @ (1 / w))
    np.testing.assert_allclose(model.confidence_interval(points).se, se, rtol=100 * tolerance)


def coverage(fit, rng, replicates=150):
    """How often the 95% bands of a fit to 80 points of a sine hold the curve, and a new observation."""
    points, held = np.linspace(0.3, 5.9, 15), []
    for _ in range(replicates):
        x = rng.uniform(0, 2 * np.pi, 80)
        model = fit(x, np.sin(x) + 0.3 * rng.normal(size=80))
        truths = np.sin(points), np.sin(points) + 0.3 * rng.normal(size=15)
        bands = model.confidence_interval(points), model.predict_interval(points)
        held.append([np.mean((b.lower <= truth) & (truth <= b.upper)) for b, truth in zip(bands, truths, strict=True)])
    return np.mean(held, axis=0)


def plain_npmr(x, y):
    """NPMR's default search in NumPy: the columns, their tolerances and the score."""
    n, ranges, is_binary = len(y), np.ptp(x, axis=0), np.isin(y, (0, 1)).all()
    exponents = [-0.5 * ((column[:, None] - column) / (0.05 * np.ptp(column))) ** 2 for column in x.T]
    for exponent in exponents:
        np.fill_diagonal(exponent, -np.inf)

    @cache
    def score(columns, steps):
        weights = np.exp(sum(exponents[column] / step**2 for column, step in zip(columns, steps, strict=True)))
        totals = weights.sum(axis=1)
        if totals.mean() < 0.05 * n:
            return -np.inf
        fits = weights @ y / totals
        if not is_binary:
            return 1 - np.sum((y - fits) ** 2) / (n * y.var())
        fits = np.clip(fits, 0.5 / n, 1 - 0.5 / n)
        return np.log10(np.where(y == 1, fits / y.mean(), (1 - fits) / (1 - y.mean()))).sum()

    def tune(columns):
        def best(trial):
            return max((trial(step) for step in range(16, 0, -1)), key=lambda steps: score(columns, steps))

        steps, before = best(lambda step: (step,) * len(columns)), None
        while steps != before:
            before = steps
            for j in range(len(columns)):
                steps = best(lambda step, steps=steps, j=j: (*steps[:j], step, *steps[j + 1 :]))
        return score(columns, steps), columns, steps

    found, support = (0, (), ()), min(y.sum(), n - y.sum()) if is_binary else n
    while len(found[1]) < min(x.shape[1], support // 10):
        better = max((tune((*found[1], j)) for j in range(x.shape[1]) if j not in found[1]), key=lambda t: t[0])
        if better[0] <= 1.05 * found[0]:
            break
        found = better
    return list(found[1]), 0.05 * np.array(found[2]) * ranges[list(found[1])], found[0]
