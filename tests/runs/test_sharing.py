import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import api
from core.cli import main
from core.cohort.store import cohort_id, save_cohort
from core.common.errors import InputError
from core.runs.folder import Fit, list_runs, open_run
from core.runs.packing import pack, unpack
from tests.synthetic import synthetic, tables


def test_a_packed_run_opens_elsewhere_and_displaces_nothing(run, workspace, tmp_path, monkeypatch):
    expected = api.table(run, "predictions")
    pack(run, tmp_path / "bare.zip")
    pack(run, tmp_path / "whole.zip", with_cohort=True)
    with zipfile.ZipFile(tmp_path / "whole.zip", "a") as archive:
        archive.writestr("runs/../../outside.json", "{}")
    monkeypatch.setenv("SUBTYPER_HOME", str(workspace))
    other = save_cohort(synthetic(seed=4), "small")
    with pytest.raises(InputError, match="packed without its cohort"):
        unpack(tmp_path / "bare.zip")
    assert not list_runs()[0]
    carried = unpack(tmp_path / "whole.zip")
    pd.testing.assert_frame_equal(api.table(carried, "predictions"), expected)
    assert (cohort_id("small"), cohort_id(carried.settings.cohort)) == (other, run.cohort_id)
    assert not list(tmp_path.rglob("outside.json"))
    assert unpack(tmp_path / "bare.zip", "again").load_model(Fit("stack")).classes_.tolist() == run.classes


def test_a_workspace_of_format_1_still_opens(workspace):
    """Never write this file again: a new format adds its own, and a migration."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "stored" / "format-1.zip") as archive:
        archive.extractall(workspace)
    run, expected = open_run("example"), json.loads((workspace / "expected.json").read_text())
    for name in "metrics", "biomarkers", "subnetwork-summary", "contrast", "abstention", "map":
        assert len(api.table(run, name))
    edges = api.table(run, "subnetwork", picture="paper")
    assert len(edges)
    assert edges[["partial_correlation", "q", "evidence"]].notna().all(axis=None)
    patients = api.load_cohort("small").take(["P000", "P001"])
    for model, probabilities in expected.items():
        np.testing.assert_allclose(
            run.load_model(Fit(model)).predict_proba(patients), probabilities, atol=1e-4
        )
    tables(patients=3, seed=9)[0]["mrna"].values.to_csv(workspace / "new.csv")
    assert (
        main(["predict", str(workspace / "model.subtyper"), "--layer", f"mrna={workspace / 'new.csv'}"]) == 0
    )
