from collections.abc import Callable

from nns_rs._base.inputs import Table
from nns_rs._base.types import FloatArray, Options, Record

def derivative(x: FloatArray, y: FloatArray, at: FloatArray | None, options: Options) -> Record: ...
def partial_derivative(
    x: Table, y: FloatArray, rows: Table | None, values: FloatArray | None, vary: int | str | None, options: Options
) -> Record: ...
def differentiate(f: Callable[[float], object], as_float: Callable[[object], float], options: Options) -> Record: ...
