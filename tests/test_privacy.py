"""What leaves the machine holds no more than it says."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import api
from core.cli import main
from core.cohort import store
from core.cohort.cohort import make_cohort
from core.common.errors import InputError
from core.reporting.report import report
from core.runs import editing
from core.runs.folder import Fit, list_runs
from core.runs.packing import pack, unpack
from tests.pages.test_pages import opened
from tests.synthetic import fitted_here, synthetic, tables

RARE, DONOR, WARD = "ZQ-7731x", "JQ-4410v", "XK-9052w"
ANY_RARE = re.compile(r"(?i)7731x|4410v|9052w")
STORED = Path(__file__).with_name("stored")


@pytest.fixture
def planted(tmp_path):
    """Rare ids in the samples, the patients, a column, a file's name, and each note that can name one."""
    layers, samples = tables(patients=30)
    names = {"P000": RARE, "P001": f"{RARE}-copy", "P002": f"{RARE}-unlabelled"}
    samples = samples.rename(names).assign(
        tube=lambda sheet: sheet.index, patient_id=lambda sheet: sheet.index
    )
    samples["record"] = [WARD, *(f"R{number}" for number in range(29))]
    samples["reference"] = [f"like {RARE.lower().replace('-', '.')}"] * 15 + ["like the rest"] * 15
    samples.loc[["P003", "P006"], "patient_id"] = DONOR
    samples.loc[names["P002"], "label"] = None
    samples.loc[f"{RARE}-ghost"] = "A"
    samples.to_csv(tmp_path / f"{RARE} sheet.csv")
    mrna = layers["mrna"].values.rename(names)
    mrna.loc[names["P001"]] = mrna.loc[RARE] + 0.001
    mrna.to_csv(tmp_path / f"{RARE}_mrna.csv")
    layers["mirna"].values.rename(names).drop(RARE).to_csv(tmp_path / "mirna.csv")
    files = {"mrna": tmp_path / f"{RARE}_mrna.csv", "mirna": tmp_path / "mirna.csv"}
    api.import_cohort(f"with {RARE}", files, tmp_path / f"{RARE} sheet.csv", label_column="label")
    return f"with {RARE}"


def everything_in(content):
    """The text of a file and, for an archive, of its members' names and tables."""
    if content.startswith(b"PAR1"):
        return pd.read_parquet(io.BytesIO(content)).to_csv()
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content.decode("latin-1")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return " ".join(name + everything_in(archive.read(name)) for name in archive.namelist())


@pytest.mark.parametrize(
    "protocol",
    [
        {"folds": 2},
        {"holdout": "tube", "sites": (RARE, f"{RARE}-copy")},
        {"holdout": "patient", "sites": (DONOR,)},
        {"holdout": "record", "sites": (WARD,)},
        {"holdout": "reference", "smallest_holdout": 5},
    ],
)
def test_no_output_that_promises_no_ids_holds_a_planted_one(planted, tmp_path, protocol):
    run = fitted_here(f"about {RARE}", cohort=planted, models=("stack", "logistic"), **protocol)
    editing.annotate(run, f"Check {RARE.lower()} and {DONOR}.")

    def written(*command):
        (path := tmp_path / "output").unlink(missing_ok=True)
        assert main([command[0], run.name, *command[1:], "--output", str(path)]) == 0
        return everything_in(path.read_bytes())

    for command in ["report"], ["pack"], ["save", "--with-patient-data"], ["save", "--model", "logistic"]:
        assert not ANY_RARE.search(written(*command)), command
    for command in ["report", "--with-ids"], ["pack", "--with-cohort"]:
        assert RARE in written(*command)


def test_the_address_of_a_patients_page_does_not_name_her(planted):
    api.rename_cohort(planted, "small")
    fitted_here("example", folds=2)
    place = api.table(api.open_run("example"), "predictions")["sample"].sort_values().tolist().index(RARE)
    page = opened("what_if", patient=f"no-{place + 1}", **{"what-if-tab": "One patient"})
    box = next(box for box in page.selectbox if box.label == "Patient")
    assert box.options[box.index].startswith(RARE)
    assert not ANY_RARE.search(str(page.query_params))


def test_a_site_keeps_its_name_in_the_report(cohort):
    assert "held-out groups is west" in report(fitted_here("sites", cohort, holdout="site", sites=("west",)))


def test_a_pack_without_its_cohort_opens_only_with_the_cohorts_content(cohort, tmp_path, monkeypatch):
    run, bare = fitted_here("trial", cohort), tmp_path / "bare.zip"
    pack(run, bare)
    means = run.load_model(Fit("logistic", 1, 1)).scaler_.moments["mrna"].to_numpy()
    assert means[0].tobytes() in (run.folder(Fit("logistic", 1, 1)) / "weights.safetensors").read_bytes()
    assert means[0].tobytes().decode("latin-1") not in everything_in(bare.read_bytes())
    with zipfile.ZipFile(bare) as archive:
        assert archive.namelist() == ["seal.json", "run.sealed"]

    # Someone who knows the id, the samples, the labels and all values but one.
    layers, samples = tables()
    layers["mrna"].values.iloc[0, 0] += 0.001
    monkeypatch.setenv("SUBTYPER_HOME", str(tmp_path / "other"))
    guess = tmp_path / "other" / "cohorts" / store.save_cohort(make_cohort(layers, samples), "x")
    guess.rename(guess.with_name(run.cohort_id))
    with pytest.raises(InputError, match="damaged"):
        unpack(bare)
    assert not list_runs()[0]

    monkeypatch.setenv("SUBTYPER_HOME", str(tmp_path / "colleague"))
    store.save_cohort(synthetic(), "their name for it")
    carried = unpack(bare)
    assert carried.settings.cohort == "their name for it"
    np.testing.assert_array_equal(
        *(each.load_model(Fit("logistic")).predict_proba(cohort) for each in (carried, run))
    )


@pytest.mark.parametrize("folders", [("runs/",), ("runs/", "cohorts/a")])
def test_a_pack_of_format_1_still_unpacks(workspace, tmp_path, folders):
    with (
        zipfile.ZipFile(STORED / "format-1.zip") as stored,
        zipfile.ZipFile(tmp_path / "p.zip", "w") as packed,
    ):
        for name in stored.namelist():
            if name.startswith(folders):
                packed.writestr(name, stored.read(name))
            elif name.startswith("cohorts/") and len(folders) == 1:
                stored.extract(name, workspace)
    run = unpack(tmp_path / "p.zip")
    assert (run.settings.cohort, len(run.finished_models())) == ("small", 4)
    assert len(api.table(run, "subnetwork", picture="paper"))


def test_a_stored_sealed_pack_still_opens(workspace):
    """Never write this file again: it shows that the key is still worked out in the same way."""
    with zipfile.ZipFile(STORED / "format-1.zip") as stored:
        stored.extractall(workspace)
    assert len(api.table(unpack(STORED / "sealed-pack.zip"), "metrics"))
