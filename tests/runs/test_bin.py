"""Deleting, replacing and renaming lose nothing until the bin is emptied, and then leave nothing."""

import pandas as pd
import pytest

from core.cli import main
from core.cohort.names import cohort_names, delete_cohort, rename_cohort
from core.cohort.store import NameTakenError, cohort_id, save_cohort
from core.common.errors import InputError
from core.io.bin import list_bin
from core.results import performance
from core.results.training import notes
from core.runs import editing
from core.runs.create import create_run
from core.runs.deleting import delete_run, empty_bin, restore
from core.runs.folder import DeletedError, list_runs, open_run
from core.runs.logits import stored_logits
from core.runs.status import cancel, progress, status
from core.runs.studies import study_of
from core.worker import control
from tests.synthetic import fitted_here, synthetic


def test_a_deleted_run_comes_back_whole_even_if_its_name_was_taken(cohort):
    expected = performance.predictions(fitted_here("trial", cohort))
    assert main(["delete", "trial"]) == 0
    assert list_runs() == ([], [])
    fitted_here("trial", seed=1)
    assert main(["restore", "trial"]) == 0
    stored_logits.cache_clear()
    pd.testing.assert_frame_equal(performance.predictions(open_run("trial (2)")), expected)
    assert open_run("trial").settings.seed == 1
    assert not list_bin()


def test_looking_at_a_deleted_run_does_not_bring_its_folder_back(cohort):
    delete_run(run := fitted_here("trial", cohort))
    assert status(run).state == progress(run).status.state == "deleted"
    for change in control.start, cancel, delete_run, lambda run: editing.annotate(run, "late"):
        with pytest.raises(DeletedError):
            change(run)
    assert not run.path.exists()


def test_a_folder_of_nothing_but_locks_is_no_damaged_run(workspace):
    (folder := workspace / "runs" / "gone-12345678").mkdir(parents=True)
    (folder / "probe.lock").touch()
    assert not list_runs()[1]
    (folder / "folds.parquet").touch()
    assert list_runs()[1]


def test_a_cohorts_files_go_only_with_its_last_user(cohort, capsys):
    run = fitted_here("trial", cohort)
    assert main(["delete-cohort", "small"]) == 0
    assert "1 run uses this cohort: 'trial'" in capsys.readouterr().err
    assert main(["empty-bin"]) == 0
    assert "small" not in cohort_names()
    assert len(notes(open_run("trial"))) == len(notes(run))
    delete_run(run)
    assert run.cohort_folder.exists()
    empty_bin()
    assert not run.cohort_folder.exists()
    assert not list(run.path.parents[1].rglob("*.parquet"))


def test_an_unused_cohort_is_deleted_without_a_word_of_runs(cohort, capsys):
    save_cohort(cohort, "small")
    assert main(["delete-cohort", "small"]) == 0
    assert "this cohort" not in capsys.readouterr().err


def test_emptying_spares_what_was_not_asked_for_and_what_has_another_name(cohort):
    identity = save_cohort(cohort, "one")
    for name in "two", "three":
        save_cohort(cohort, name)
    first, second = delete_cohort("one"), delete_cohort("two")
    empty_bin([delete_cohort("three")])
    assert restore(first) == "one"
    empty_bin()
    assert cohort_id("one") == identity
    assert main(["describe", "one"]) == 0
    with pytest.raises(InputError, match="no longer holds the cohort 'two'"):
        restore(second)


def test_a_replaced_cohort_is_in_the_bin_and_its_runs_studies_still_use_it(cohort):
    old = fitted_here("trial", cohort).cohort_id
    save_cohort(cohort, "small", replace=False)
    assert not list_bin()
    with pytest.raises(NameTakenError):
        save_cohort(synthetic(seed=1), "small", replace=False)
    save_cohort(synthetic(seed=1), "small")
    settings = open_run("trial").settings
    assert settings.cohort == f"small (former {old[:8]})"
    assert create_run("study", study_of(settings, "shuffled")).cohort_id == old
    assert cohort_id(restore(*list_bin())) == old
    assert {run.settings.cohort for run in list_runs()[0]} == {"small (2)"}


def test_runs_follow_a_renamed_cohort(cohort):
    fitted_here("trial", cohort)
    save_cohort(synthetic(seed=1), "other")
    assert main(["rename-cohort", "small", "pilot"]) == 0
    assert open_run("trial").settings.cohort == "pilot"
    for old, new, message in ("pilot", "other", "already a cohort"), ("tcga-brca", "x", "cannot be renamed"):
        with pytest.raises(InputError, match=message):
            rename_cohort(old, new)


def test_two_notes_written_at_once_are_both_kept(cohort):
    run = fitted_here("trial", cohort)
    editing.annotate(run, "first", in_place_of="")
    assert editing.annotate(run, "second", in_place_of="").comment == "first\n\nsecond"
    assert editing.annotate(run, "third", in_place_of="first\n\nsecond").comment == "third"
