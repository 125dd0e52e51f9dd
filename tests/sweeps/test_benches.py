"""Nothing is left out of the timings from Rust in benches/kernels."""

import inspect
import re
from pathlib import Path

from catalogue import cases

ROOT = Path(__file__).parents[2]
SOURCES = {path.stem: path.read_text(encoding="utf-8") for path in (ROOT / "benches/kernels").glob("*.rs")}
# name(inputs) [rows] = call;
BENCH = re.compile(r"^    (\w+)\(.*\) \[([\d_, ]*)\] =((?s:.*?));$", re.MULTILINE)


def benches():
    """The rows and the call of each bench, by the name that the catalogue would give it."""
    return {
        f"{family}_{name}": ([int(count) for count in rows.split(",") if count], call)
        for family, source in SOURCES.items()
        for name, rows, call in BENCH.findall(source)
    }


def catalogue():
    return {name.replace("-", "_"): case for name, case in cases().items()}


def test_every_case_has_a_bench():
    assert catalogue().keys() - benches().keys() == set()


def test_benches_have_the_sizes_of_their_cases():
    known = catalogue()
    for name, (rows, _) in benches().items():
        if rows and name in known:
            small, usual = rows if len(rows) == 2 else (80, *rows)
            assert (small, usual) == (known[name].small, known[name].usual), name


def test_every_prediction_has_a_bench():
    models = {
        name
        for name, case in catalogue().items()
        if case.predicts_rows and hasattr(inspect.signature(case.function).return_annotation, "predict")
    }
    assert models
    assert models - {name for name, (_, call) in benches().items() if "=> predict(" in call} == set()


def test_every_public_function_of_the_crate_has_a_bench():
    """Some have no Python function of their own, and so no case."""
    families = re.findall(r"^pub mod (\w+);", (ROOT / "src/lib.rs").read_text(encoding="utf-8"), re.MULTILINE)
    crate = "".join(path.read_text(encoding="utf-8") for name in families for path in ROOT.glob(f"src/{name}/**/*.rs"))
    public = set(re.findall(r"^pub fn (\w+)", crate, re.MULTILINE))
    assert public
    assert public - set(re.findall(r"(?<!\.)\b(\w+)\(", "".join(SOURCES.values()))) == set()
