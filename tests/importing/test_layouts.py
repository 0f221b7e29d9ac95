import csv
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.cohort.cohort import Layer, make_cohort
from core.cohort.example import read_example
from core.importing.pipeline import import_cohort
from core.importing.proposals import propose_labels, propose_layers
from core.importing.request import ImportRequest, LayerRequest
from tests.importing import layouts
from tests.importing.conftest import said


@pytest.fixture(scope="module")
def example():
    """A corner of the example cohort. benchmarks/importing.py times whole ones."""
    whole = read_example()
    layers = {name: Layer(layer.kind, layer.values.iloc[::12, 5:125]) for name, layer in whole.layers.items()}
    return make_cohort(layers, whole.samples[["label", "site"]])


def assert_same(cohort, example):
    assert cohort.ids.str[:12].tolist() == example.ids.str[:12].tolist()
    assert cohort.labels.tolist() == example.labels.tolist()
    assert set(cohort.layers) == set(example.layers)
    for name, layer in example.layers.items():
        assert cohort.layers[name].kind == layer.kind
        assert cohort.layers[name].values.columns.tolist() == layer.values.columns.tolist()
        np.testing.assert_array_equal(cohort.layers[name].values, layer.values)
    pd.testing.assert_frame_equal(cohort.graph.edges, example.graph.edges)


def saved_again(example, folder, matrix="xena", sheet="csv"):
    layers = tuple(
        LayerRequest(name, (layouts.MATRICES[matrix](layer.values, folder / name),))
        for name, layer in example.layers.items()
    )
    labels = layouts.SHEETS[sheet](example.samples[["label", "site"]], folder / "sheet")
    return import_cohort(ImportRequest(layers, (labels,)))


@pytest.mark.parametrize("layout", layouts.MATRICES)
def test_every_layout_of_measurements_gives_the_same_cohort(example, tmp_path, layout):
    assert_same(saved_again(example, tmp_path, matrix=layout), example)


@pytest.mark.parametrize("layout", layouts.SHEETS)
def test_every_layout_of_labels_gives_the_same_cohort(example, tmp_path, layout):
    assert_same(saved_again(example, tmp_path, sheet=layout), example)


@pytest.mark.parametrize("kind", ["h5mu", "xlsx"])
def test_one_file_can_hold_every_layer_and_the_labels(example, tmp_path, kind):
    tables, path = {name: layer.values for name, layer in example.layers.items()}, tmp_path / f"all.{kind}"
    if kind == "h5mu":
        layouts.h5mu(tables, path, example.samples[["label"]])
    else:
        with pd.ExcelWriter(path) as book:
            for name, table in {**tables, "Clinical": example.samples[["label"]]}.items():
                table.to_excel(book, sheet_name=name)
    request = ImportRequest(tuple(propose_layers([path])), tuple(propose_labels([path])))
    assert_same(import_cohort(request), example)


def test_a_mogonet_folder_keeps_its_split(files):
    for split, rows in ("tr", slice(0, 21)), ("te", slice(21, 30)):
        np.savetxt(files.folder / f"1_{split}.csv", files.table[rows], delimiter=",")
        np.savetxt(files.folder / f"labels_{split}.csv", np.arange(30)[rows] % 3)
    files.write("1_featname.csv", "\n".join(files.table.columns))
    paths = sorted(files.folder.glob("*.csv"))
    cohort = import_cohort(ImportRequest(tuple(propose_layers(paths)), tuple(propose_labels(paths))))
    assert cohort.classes == ["0", "1", "2"]
    assert cohort.samples["split"].value_counts().to_dict() == {"train": 21, "test": 9}
    np.testing.assert_allclose(cohort.layers["mrna"].values.loc["test-0001"], files.table.iloc[21], 1e-6)


def test_a_table_can_be_its_own_sheet_and_its_label_is_no_feature(files):
    table = files.table.assign(label=np.arange(30) % 3)
    cohort = files.cohort(table, table)
    assert cohort.layers["mrna"].values.columns.tolist() == files.table.columns.tolist()
    assert cohort.classes == ["0", "1", "2"]
    assert "is the labels or describes the samples: 'label'" in said(cohort)


def test_the_names_need_not_be_the_first_column(files):
    moved = files.table.assign(sample=files.table.index).to_csv(index=False)
    np.testing.assert_allclose(files.values(moved), files.table, 1e-6)


@pytest.mark.parametrize(("group", "decimal"), [(",", "."), (".", ","), ("\xa0", ","), ("'", ".")])
def test_thousands_may_be_grouped(files, group, decimal):
    table = (files.table.abs() * 400 + 0.25).round(2)
    cells = table.map(lambda value: f"{value:,.2f}".translate({44: group, 46: decimal}))
    np.testing.assert_allclose(files.values(cells.to_csv(sep=";"), scale="as-is"), table, 1e-6)


def test_classes_may_be_in_any_script(files):
    assert files.cohort(sheet=files.sheet.replace({"A": "攫焕集绷" * 3})).classes == [
        "B",
        "C",
        "攫焕集绷" * 3,
    ]


@given(
    separator=st.sampled_from(",;\t |"),
    comma=st.booleans(),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    blank=st.sampled_from(["NA", "NaN", "#N/A", "null"]),
    title=st.sampled_from(["", "Results\n", "# made by a tool\n\n", "Table 1\nAll samples\n\n"]),
    respell=st.sampled_from([str, str.lower, lambda name: name.replace("P", "P-")]),
    turned=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_any_dialect_gives_the_same_values(
    files, separator, comma, quoting, ending, encoding, blank, title, respell, turned, seed
):
    random = np.random.default_rng(seed)
    table = files.table.mask(random.random(files.table.shape) < 0.05)
    saved = table.iloc[random.permutation(30), random.permutation(20)].rename(index=respell)
    text = (saved.T if turned else saved).to_csv(
        sep=separator,
        decimal=".,"[comma],
        quoting=quoting,
        na_rep=blank,
        index_label="id",
        lineterminator="\n",
    )
    found = files.values((title + text).replace("\n", ending).encode(encoding))
    pd.testing.assert_frame_equal(found[table.columns], table.astype("float32"), check_names=False)


@pytest.mark.parametrize(
    ("encoding", "classes", "reported"),
    [
        ("cp1251", ["Опухоль", "Норма", "Метастаз"], "Cyrillic"),
        ("cp1252", ["Tumör", "Contrôle", "Señal"], "Western European"),
        ("cp1252", ["Müller", "5 µg", "37°C"], "Western European"),
        ("utf-16", ["Опухоль", "Tumör", "肿瘤"], "UTF-16"),
        ("utf-8", ["Опухоль", "Tumör", "肿瘤"], None),
        ("utf-8", ["é", "b", "c"], None),
        ("utf-8", ["攫焕集绷" * 3, "b", "c"], None),
    ],
)
def test_the_encoding_is_found_and_any_but_utf_8_is_reported(files, encoding, classes, reported):
    sheet = files.sheet.replace(dict(zip("ABC", classes, strict=True)))
    table = files.table.rename(columns={"MET": classes[0]})
    cohort = files.cohort(table.to_csv().encode(encoding), sheet.to_csv().encode(encoding))
    assert cohort.classes == sorted(classes)
    assert classes[0] in cohort.layers["mrna"].values
    assert re.findall(r"was read as (.*?) text", said(cohort)) == ([reported] * 2 if reported else [])
