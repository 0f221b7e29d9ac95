from typing import Annotated

import pytest

from core import api
from core.cli import main
from core.common.errors import InputError
from core.common.settings import option, options_of
from core.results import performance
from core.results.tables import TABLES, all_options
from tests.synthetic import fitted_here, synthetic


def test_options_that_share_a_name_are_the_same_option():
    known = all_options()
    for make in TABLES.values():
        assert options_of(make).items() <= known.items()


def test_a_new_table_brings_its_option_to_the_command_line_and_python(cohort, monkeypatch, capsys):
    def first(run, model: str, rows: Annotated[int, option("How many.", (1, 9))] = 2):
        return performance.predictions(run, [model])[["sample"]].head(rows)

    run = fitted_here("trial", cohort)
    monkeypatch.setitem(TABLES, "first", first)
    assert main(["export", "trial", "first", "--rows", "3"]) == 0
    assert capsys.readouterr().out.count("logistic,P") == len(api.table(run, "first", rows=3)) == 3
    for table, options, message in (
        ("first", {"rows": 10}, "from 1 to 9"),
        ("metrics", {"rows": 3}, "does not take --rows. These do: 'first'"),
        ("first", {"columns": 1}, "No table has an option 'columns'"),
    ):
        with pytest.raises(InputError, match=message):
            api.table(run, table, **options)


def test_markers_are_doubted_for_shuffled_labels_or_a_score_at_chance(cohort):
    assert not performance.doubt(fitted_here("sound", cohort), "logistic")
    assert "shuffled" in performance.doubt(fitted_here("shuffled", shuffle_labels=True), "logistic")
    assert "chance" in performance.doubt(fitted_here("blind", synthetic(effect=0)), "logistic")
