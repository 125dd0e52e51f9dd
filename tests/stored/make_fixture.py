"""Stores a result of every case in the catalogue, with its numbers. Run it once for each new format version.

A fixture that has been released never changes: every later release must load it.
"""

import lzma
import pickle
import sys
from pathlib import Path

import nns_rs as nns
from nns_rs._base.results import Result
from nns_rs._core.settings import FORMAT_VERSION

sys.path.append(str(Path(__file__).parents[1]))
from catalogue import cases
from outcomes import read, rows_to_predict

# Arrays that a new NumPy writes in protocol 5 do not load in NumPy 2.0.
PROTOCOL = 4


def stored_results():
    for name, case in cases().items():
        bound = case.bind()
        if isinstance(result := bound(), Result):
            rows = rows_to_predict(bound, result)
            yield name, (pickle.dumps(result, PROTOCOL), rows, read(result, rows))
    yield "moments-PartialMoments", (pickle.dumps(nns.PartialMoments(5).update([1, 2, 4, 8, 16]), PROTOCOL), None, {})


if __name__ == "__main__":
    with lzma.open(Path(__file__).with_name(f"format-{FORMAT_VERSION}.xz"), "xb") as file:
        pickle.dump(dict(stored_results()), file, PROTOCOL)
