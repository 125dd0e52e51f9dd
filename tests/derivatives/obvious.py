"""Local polynomial derivatives as the manual states them, one weighted regression at a time."""

import math
from itertools import combinations_with_replacement

import numpy as np


def evenly(rows, most):
    count = min(len(rows), most)
    return [rows[(2 * i + 1) * len(rows) // (2 * count)] for i in range(count)]


def design(z, terms):
    return np.column_stack([z[:, list(term)].prod(axis=1) for term in terms])


def is_determined(columns):
    """Whether the earlier columns leave enough of the last."""
    left = columns[:, -1] - columns[:, :-1] @ np.linalg.lstsq(columns[:, :-1], columns[:, -1])[0]
    return left @ left > 1e-10 * columns[:, -1] @ columns[:, -1]


class LocalPolynomial:
    def __init__(self, x, y, degree):
        self.x, self.y, self.mean, self.sd = x, y, x.mean(axis=0), x.std(axis=0, ddof=1)
        self.z = (x - self.mean) / self.sd
        self.measured = [j for j, column in enumerate(x.T) if len(set(column)) > 3]
        self.terms = [()]
        for power in range(1, degree + 1):
            for term in combinations_with_replacement(range(x.shape[1]), power):
                if is_determined(design(self.z, [*self.terms, term])):
                    self.terms.append(term)

    def fit(self, v, k, without=()):
        """The coefficients, and the point's offset from their centre."""
        z, y = np.delete(self.z, list(without), axis=0), np.delete(self.y, list(without))
        d = np.linalg.norm((z - v)[:, self.measured], axis=1)
        while self.measured and k < len(self.y) - 1:
            radius = np.sort(d)[k]
            near = d < 0.999999 * radius
            if near.sum() >= len(self.terms):
                w = (1 - (d[near] / radius) ** 3) ** 3
                centre = np.average(z[near], axis=0, weights=w)
                columns = design(z[near] - centre, self.terms) * np.sqrt(w)[:, None]
                if (np.diag(np.linalg.qr(columns, mode="r")) ** 2 > 1e-10 * (columns**2).sum(axis=0)).all():
                    return np.linalg.lstsq(columns, y[near] * np.sqrt(w))[0], v - centre
            k = math.ceil(1.5 * k)
        return np.linalg.lstsq(design(z, self.terms), y)[0], v

    def derivatives(self, point, k):
        coefficients, offset = self.fit((point - self.mean) / self.sd, k)
        gradient, hessian = np.zeros(len(point)), np.zeros((len(point), len(point)))
        for term, coefficient in zip(self.terms[1:], coefficients[1:], strict=True):
            (gradient if len(term) == 1 else hessian)[term] += coefficient
        hessian = hessian + hessian.T
        return (gradient + hessian @ offset) / self.sd, hessian / np.outer(self.sd, self.sd)

    def chosen_size(self):
        n, sizes = len(self.y), [2 * len(self.terms)]
        while sizes[-1] < n - 1:
            sizes.append(math.ceil(1.5 * sizes[-1]))
        sizes[-1] = n
        leverages = (np.linalg.qr(design(self.z, self.terms)).Q ** 2).sum(axis=1)
        rows = evenly([row for row in np.lexsort([self.y, *self.x.T[::-1]]) if leverages[row] < 1 - 1e-8], 400)

        def error(row, k):
            coefficients, offset = self.fit(self.z[row], k, without=[row])
            return self.y[row] - design(offset[None], self.terms)[0] @ coefficients

        losses = np.array([np.mean([error(row, k) ** 2 for row in rows]) for k in sizes])
        return max(np.compress(losses <= losses.min() + 1e-20 * self.y.var(ddof=1), sizes))
