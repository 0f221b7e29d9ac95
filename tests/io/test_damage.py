"""Stored files that are cut short, and a machine that is out of memory, get a message and a remedy."""

import errno
import shutil
import sys

import pandas as pd
import pytest
import torch

from core.cli import main
from core.cohort import store
from core.cohort.names import cohort_names
from core.cohort.store import cohort_id, load_cohort, save_cohort
from core.common.errors import OUT_OF_MEMORY, user_message
from core.knowledge import sources
from core.results import performance
from core.runs.folder import Fit, list_runs
from core.runs.logits import stored_logits
from core.worker import control
from tests.synthetic import fitted_here, synthetic, tables


def cut(path, share=0.5):
    """As a new file: one that is mapped must not shrink."""
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(content[: int(share * len(content))])


@pytest.mark.slow
def test_no_stored_file_that_is_cut_short_gives_a_traceback(cohort, workspace, tmp_path, monkeypatch, capsys):
    run = fitted_here("trial", cohort, folds=2)
    (run.path / "failures").mkdir()
    run.failure_file("logistic").write_text('"An old cause"')
    tables(patients=3)[0]["mrna"].values.to_csv(tmp_path / "new.csv")
    commands = [
        ["runs"],
        ["describe", "small"],
        *(
            ["export", "trial", name]
            for name in ("metrics", "biomarkers", "notes", "fits", "map", "degraded")
        ),
        ["predict", "trial", "--layer", f"mrna={tmp_path / 'new.csv'}"],
        ["pack", "trial", "--output", str(tmp_path / "run.zip")],
    ]
    files = [path for path in workspace.rglob("*.*") if path.suffix != ".lock" and "fold-2" not in str(path)]
    noticed = set()
    for number, file in enumerate(files):
        shutil.copytree(workspace, home := tmp_path / str(number))
        cut(home / file.relative_to(workspace), number % 2 / 2)
        monkeypatch.setenv("SUBTYPER_HOME", str(home))
        for command in commands:
            if main(command) and "damaged" in capsys.readouterr().err:
                noticed.add(file.name)
    assert noticed >= {"run.json", "fit.json", "weights.safetensors", "layer-0.npy", "logits.parquet"}


@pytest.mark.parametrize("file", ["cohort.json", "layer-1.npy", "samples.parquet"])
def test_a_damaged_cohort_hides_no_other_and_importing_again_repairs_it(cohort, workspace, capsys, file):
    store._save(synthetic(seed=2), "tcga-brca")
    cut(workspace / "cohorts" / save_cohort(cohort, "bad") / file)
    save_cohort(synthetic(seed=1), "good")
    assert main(["cohorts"]) == 0
    printed = capsys.readouterr()
    assert "good,90" in printed.out
    assert "'bad' is damaged" in printed.err
    save_cohort(cohort, "bad", replace=False)
    pd.testing.assert_frame_equal(load_cohort("bad").layers["mirna"].values, cohort.layers["mirna"].values)


def test_the_example_cohort_repairs_itself(cohort, workspace, monkeypatch):
    monkeypatch.setattr(store, "read_example", lambda: cohort)
    cut(workspace / "cohorts" / cohort_id("tcga-brca") / "layer-0.npy")
    assert len(load_cohort("tcga-brca")) == 90


def test_a_list_of_names_that_is_cut_short_loses_no_cohort(cohort, workspace):
    save_cohort(cohort, 'first "é"')
    second = save_cohort(synthetic(seed=1), "second")
    cut(workspace / "cohorts" / "names.json", 0.8)
    assert cohort_names() == ["tcga-brca", 'first "é"', f"recovered {second[:8]}"]


def test_a_run_with_a_damaged_manifest_can_be_deleted(cohort, capsys):
    cut(fitted_here("My trial", cohort).path / "run.json")
    assert main(["runs"]) == 0
    assert "subtyper delete my-trial-" in capsys.readouterr().err
    assert main(["delete", "My trial"]) == 0
    assert list_runs() == ([], [])
    assert main(["empty-bin"]) == 0


@pytest.mark.slow
def test_resuming_trains_a_damaged_fit_again_and_no_other(cohort):
    run = fitted_here("trial", cohort)
    expected, kept = performance.predictions(run), run.fit_record(Fit("logistic", 1, 2))
    cut(run.folder(Fit("logistic", 1, 1)) / "logits.parquet")
    stored_logits.cache_clear()
    control.start(run)
    pd.testing.assert_frame_equal(performance.predictions(control.wait(run)), expected)
    assert run.fit_record(Fit("logistic", 1, 2)) == kept


def test_damaged_knowledge_says_how_to_get_it_again(workspace):
    (workspace / "knowledge").mkdir(parents=True)
    (workspace / "knowledge" / "dgidb.parquet").write_bytes(b"PAR1")
    with pytest.raises(ValueError, match=r"damaged.*subtyper download dgidb"):
        sources.load("dgidb")


def no_room_to_map(*_, **__):
    raise OSError(errno.ENOMEM, "No room")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems may grant any amount of memory")
@pytest.mark.parametrize(
    "greedy", [lambda *_, **__: bytearray(2**60), lambda *_, **__: torch.empty(2**58), no_room_to_map]
)
def test_running_out_of_memory_is_said_plainly_and_not_taken_for_damage(cohort, monkeypatch, capsys, greedy):
    save_cohort(cohort, "small")
    monkeypatch.setattr("numpy.load", greedy)
    assert main(["describe", "small"]) == 1
    assert capsys.readouterr().err == f"subtyper: {OUT_OF_MEMORY}\n"


def test_a_fault_of_our_own_is_not_passed_off_as_the_users():
    assert user_message(RuntimeError("shapes differ")) is None
