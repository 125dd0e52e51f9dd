"""Labels give one encoding in every container."""

import multiprocessing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import nns_rs as nns

LABELS = ["b", "c", "a", "b", "a", "c", "c", "b"]
Y = np.arange(8.0) ** 2


def in_chunks(labels):
    return pa.chunked_array([pa.array(part, pa.string()).dictionary_encode() for part in (labels[:2], labels[2:])])


CONTAINERS = {
    "list": list,
    "objects": lambda labels: np.array(labels, object),
    "pandas objects": lambda labels: pd.Series(labels, dtype=object),
    "pandas text": lambda labels: pd.Series(labels, dtype="string"),
    "pandas categories": lambda labels: pd.Series(pd.Categorical(labels, ["z", "c", "unused", "b", "a"])),
    "pandas Arrow text": lambda labels: pd.Series(labels, dtype=pd.ArrowDtype(pa.string())),
    "pandas Arrow dictionary": lambda labels: pd.Series(pd.arrays.ArrowExtensionArray(in_chunks(labels))),
    "Polars text": lambda labels: pl.Series(labels, dtype=pl.String),
    "Polars categories": lambda labels: pl.Series(["unused", *labels], dtype=pl.Categorical)[1:],
    "Polars enum": lambda labels: pl.Series(labels, dtype=pl.Enum(["a", "b", "unused", "c", "z"])),
    "Arrow text": lambda labels: pa.array(labels, pa.large_string()),
    "Arrow chunks": lambda labels: pa.chunked_array([labels[:2], labels[2:]], pa.string()),
    "Arrow views": lambda labels: pa.array(labels, pa.string_view()),
    "Arrow dictionary": lambda labels: pa.array(["unused", *labels]).dictionary_encode()[1:],
    "Arrow dictionaries": in_chunks,
}


@pytest.mark.parametrize("convert", CONTAINERS.values(), ids=CONTAINERS)
def test_labels_in_any_container(convert):
    labels = convert(LABELS)
    model = nns.regression(labels, Y, encoding="ordinal")
    assert model.project(labels).tolist() == [2, 3, 1, 2, 1, 3, 3, 2]
    assert model.project(convert(["c"])).tolist() == [3]
    assert len(model.predict(convert([]))) == 0
    assert_array_equal(nns.regression(Y, labels, order="max").fitted, LABELS)
    assert nns.kl_divergence(labels, LABELS[::-1], kind="labels") == 0
    with pytest.raises(ValueError, match="level 'z', which was not seen"):
        model.predict(convert(["a", "z"]))
    for call in (lambda gaps: nns.regression(gaps, Y), lambda gaps: nns.regression(Y, gaps), model.predict):
        with pytest.raises(ValueError, match=r"missing value .* position 1"):
            call(convert(["a", None, *LABELS[2:]]))


def test_an_arrow_dictionary_keeps_its_order_and_its_numbers_are_labels():
    ordered = pa.DictionaryArray.from_arrays([0, 1, 2, 0, 1, 2, 0, 1], [30, 10, 20], ordered=True)
    for labels in (ordered, pa.chunked_array([ordered]), pd.Series(pd.arrays.ArrowExtensionArray(ordered))):
        assert nns.regression(Y, labels).classes.tolist() == [30, 10, 20]


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(["c", "b", "a"])])
def test_polars_labels_are_read_in_a_forked_child(kind):
    labels = pl.Series(LABELS * 40_000, dtype=kind)
    assert len(labels.unique()) == 3  # This starts Polars' threads, which the child lacks.
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(target=lambda: answers.put(nns.entropy(labels, kind="labels")), daemon=True).start()
    assert answers.get(timeout=60) == nns.entropy(labels, kind="labels")
