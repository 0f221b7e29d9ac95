import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.cli import main
from core.cohort.names import cohort_names
from core.common.errors import InputError
from core.importing import grid
from core.io.files import open_bytes
from tests.importing import layouts


def with_cell(table, value):
    table = table.astype(object)
    table.loc["P007", "MYC"] = value
    return table


TABLES = {
    "table.csv is empty": lambda table: b"",
    "table.csv is not a table": lambda table: bytes(range(256)) * 9,
    "table.csv has no columns of numbers": lambda table: table.map(lambda value: "high"),
    "table.csv, line 31, has 18 cells": lambda table: table.to_csv().rsplit(",", 3)[0],
    "table.csv is cut short": lambda table: gzip.compress(table.to_csv().encode())[:-40],
    "unreadable as Parquet": lambda table: table.to_parquet()[:-40],
    "unreadable as h5ad": lambda table: b"\x89HDF" + bytes(99),
    "line 9 ('P007'), column 'MYC': 'oops' is not a number": lambda table: with_cell(table, "oops"),
    "line 9 ('P007'), column 'MYC': '-inf' is infinite": lambda table: with_cell(table, "-inf"),
    "repeats the sample 'P001' with different values": lambda table: table.rename(index={"P002": "P001"}),
    "shares no sample": lambda table: table.rename(index=lambda name: name.replace("P", "Q")),
    "starts with numbers": lambda table: table.to_csv(header=False),
    "holds the values of one sample": lambda table: (
        "gene_id\tunstranded\ttpm_unstranded\nA\t1\t2.5\nB\t2\t1.5\n"
    ),
}
SHEETS = {
    "1 class ('A')": lambda sheet: sheet.assign(label="A"),
    "'P000' is repeated with more than one 'label'": lambda sheet: pd.concat(
        [sheet, sheet[:1].assign(label="B")]
    ),
    "labels.csv holds no table": lambda sheet: "A\nB\nC\n",
}


@pytest.mark.parametrize("message", [*TABLES, *SHEETS])
def test_bad_input_names_its_cause_and_leaves_the_workspace_alone(files, workspace, capsys, message):
    table = files.write("table.csv", TABLES.get(message, lambda same: same)(files.table))
    sheet = files.write("labels.csv", SHEETS.get(message, lambda same: same)(files.sheet))
    assert main(["import", "mine", "--layer", f"mrna={table}", "--labels", str(sheet)]) == 1
    assert message in capsys.readouterr().err
    assert not workspace.exists()


def test_the_limits_are_stated(files, monkeypatch):
    many = pd.DataFrame({"label": [f"class {number}" for number in range(120)]}).rename(index="S{}".format)
    with pytest.raises(InputError, match="the limit is 100 classes"):
        files.cohort(pd.concat([files.table] * 4).set_axis(many.index), many)
    with (
        pytest.raises(InputError, match="unpacks to about"),
        open_bytes(files.write("big.gz", gzip.compress(bytes(2**26), 1)), 2**25) as stream,
    ):
        stream.read(2**25)
    monkeypatch.setattr(grid, "MOST_VALUES", 500)
    with pytest.raises(InputError, match="the limit is 500"):
        files.cohort(files.table.to_parquet())


@given(
    layout=st.sampled_from(["xena", "r-csv2", "geo", "parquet", "excel"]),
    place=st.floats(0, 1),
    noise=st.binary(max_size=4),
    cut=st.booleans(),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(files, layout, place, noise, cut):
    content = layouts.MATRICES[layout](files.table, files.folder / "whole").read_bytes()
    at = int(place * len(content))
    try:
        values = files.values(content[:at] + noise + (b"" if cut else content[at + 2 :]))
    except InputError as error:
        assert "table.csv" in str(error)  # noqa: PT017
    else:
        assert 0 < values.size <= files.table.size


def test_6_names_stay_text_in_paths_and_exports(files, workspace, capsys):
    sheet = files.write("labels.csv", files.sheet.replace({"A": "=1+1", "B": "../up"}))
    layer = f"../layer={files.write('table.csv', files.table)}"
    assert main(["import", "../../out", "--layer", layer, "--labels", str(sheet)]) == 0
    assert "../../out" in cohort_names()
    assert {path.name for path in files.folder.iterdir()} == {"labels.csv", "table.csv", workspace.name}
    assert main(["describe", "../../out", "samples"]) == 0
    assert "P000,'=1+1," in capsys.readouterr().out
