"""What any release stored still loads, and what was damaged or comes from the future does not."""

import lzma
import pickle
from pathlib import Path

import pytest

import nns_rs as nns
from nns_rs._core.settings import FORMAT_VERSION
from outcomes import is_close, read

FIXTURES = {
    f"{version}-{name}": entry
    for version in range(1, FORMAT_VERSION + 1)
    for name, entry in pickle.loads(
        lzma.decompress(Path(__file__).with_name(f"format-{version}.xz").read_bytes())
    ).items()
}


@pytest.mark.parametrize("name", FIXTURES)
def test_a_stored_result_loads_whole(name):
    stored, rows, expected = FIXTURES[name]
    result = pickle.loads(stored)
    if isinstance(result, nns.PartialMoments):
        assert result.update(5).lpm(2) == pytest.approx(26 / 6)
    found = read(result, rows)
    for path, (_, array) in expected.items():
        # Fields that are computed on demand may round differently on another processor.
        assert is_close(found[path][1], array, 1e-8), path


@pytest.mark.parametrize("name", [name for name, entry in FIXTURES.items() if b"NNSR" in entry[0]])
def test_damaged_and_future_bytes_are_refused(name):
    result = pickle.loads(FIXTURES[name][0])
    handles = [value for value in vars(result).values() if type(value).__module__.startswith("nns_rs._core")]
    assert handles
    for handle in handles:
        kind, (stored,) = handle.__reduce__()
        for place in (0, 9, len(stored) // 2, len(stored) - 1):
            for damaged in (stored[:place], stored[:place] + bytes([stored[place] ^ 1]) + stored[place + 1 :]):
                with pytest.raises(ValueError, match=r"not a stored|cut short or altered"):
                    kind(damaged)
        with pytest.raises(ValueError, match="upgrade nns-rs"):
            kind(stored[:4] + (FORMAT_VERSION + 1).to_bytes(4, "little") + stored[8:])


def test_a_result_from_the_future_is_refused():
    restore, (version, *rest) = nns.moments([1, 2]).__reduce__()
    with pytest.raises(ValueError, match="upgrade nns-rs"):
        restore(version + 1, *rest)
