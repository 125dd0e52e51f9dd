"""What a case of the catalogue is made of."""

import inspect
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

import numpy as np

TEXTURES = ("normal", "heavy tails", "heavy ties", "sorted")


class Data:
    """Seeded input of n rows."""

    def __init__(self, n, texture="normal"):
        self.n, self.texture = n, texture

    def sample(self, seed):
        """Independent values about 0, of spread about 1."""
        rng = np.random.default_rng(seed)
        values = rng.standard_t(1.5, self.n) if self.texture == "heavy tails" else rng.normal(size=self.n)
        return self._finish(np.sort(values) if self.texture == "sorted" and seed == 0 else values)

    def _finish(self, values):
        # On so coarse a grid, adding 1e9 is exact.
        step = 0.5 if self.texture == "heavy ties" else 2.0**-22
        return np.round(values / step) * step

    @property
    def x(self):
        return self.sample(0)

    @property
    def y(self):
        """A noisy, nonlinear function of `x`, and so of the first column of a `table`."""
        return self._finish(2 * np.sin(2 * self.x) + 0.5 * self.sample(1000))

    def table(self, columns):
        return np.column_stack([self.sample(seed) for seed in range(columns)])

    @property
    def positive(self):
        return np.abs(self.x) + 1

    @property
    def series(self):
        """A positive, autocorrelated series with a period of 12."""
        noise = self.sample(1)
        wave = 20 + 3 * np.sin(np.arange(self.n) * np.pi / 6)
        return np.abs(self._finish(wave + noise + 0.6 * np.roll(noise, 1))) + 1

    def labels(self, classes):
        """Integers from 0 that depend on `x`. Being no floats, they are left as they are by the sweeps."""
        return np.argsort(np.argsort(self.y)) * classes // max(self.n, 1)


def call(*positional, **options):
    """The arguments of a case, written as they would be in a call."""
    return positional, options


@dataclass(frozen=True)
class Case:
    """One way to call one function. Its float arrays of n rows are its data, which the sweeps alter.

    Attributes:
        function: A public function, or a wrapper with the name of a public class.
        arguments: Makes the `call` from a `Data`. Anything random gets a seed.
        variant: Tells the cases of one function apart.
        small: Rows enough for a result, in about a millisecond.
        usual: Rows that take 3 to 30 ms, and are shared out between threads.
        growth: The power of n in the stated cost, logarithms aside.
        unbounded: Fields for which the docstring says that NaN or an infinity can be right. A result that is a
            number or an array is the field "result"; `predict` gives the field "prediction".
        has_units: Fields that no power of the data's unit scales, such as a log-likelihood; or "all", where the
            arguments have units of their own.
        origin_free: Fields that stay as they are when 1e9 is added to the data.
        paired: Whether the rows of all data belong together.
        takes_text: Whether text in the data is a category or a label.
        takes_gaps: Whether missing values are accepted without `nan_policy="omit"`.
        predicts_rows: Whether `predict` takes rows of predictors and answers each on its own.
    """

    function: Callable
    arguments: Callable
    variant: str = ""
    _: KW_ONLY
    small: int = 80
    usual: int = 100_000
    growth: float = 1
    unbounded: tuple = ()
    has_units: tuple | str = ()
    origin_free: tuple = ()
    paired: bool = True
    takes_text: bool = False
    takes_gaps: bool = False
    predicts_rows: bool = True

    def bind(self, rows=None, texture="normal"):
        """The call on data of so many rows, by default `small`."""
        data = Data(self.small if rows is None else rows, texture)
        positional, options = self.arguments(data)
        given = inspect.signature(self.function).bind_partial(*positional).arguments | options
        is_data = [
            name
            for name, value in given.items()
            if isinstance(value, np.ndarray) and value.dtype == float and value.shape[:1] == (data.n,)
        ]
        return Bound(self.function, given, is_data, self.predicts_rows)


@dataclass(frozen=True)
class Bound:
    """A call that is ready to run."""

    function: Callable
    given: dict
    data_names: list
    predicts_rows: bool

    def __call__(self):
        return self.function(**self.given)

    def replace(self, **changes):
        return Bound(self.function, self.given | changes, self.data_names, self.predicts_rows)

    def map_data(self, change):
        return self.replace(**{name: change(self.given[name]) for name in self.data_names})

    @property
    def predictors(self):
        """What a model that this call fits can be asked about."""
        return self.given.get("x", self.given[self.data_names[0]]) if self.data_names else None
