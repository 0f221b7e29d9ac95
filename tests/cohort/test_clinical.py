import numpy as np
import pandas as pd
import pytest

from core import api
from core.cohort.clinical import doubts, with_clinical
from core.cohort.cohort import Layer, make_cohort
from core.cohort.table_one import table_one
from core.common.errors import AmbiguityError, InputError
from core.reporting.report import report
from tests.evaluation.test_cox import PATIENTS
from tests.synthetic import fitted_here, tables


def with_columns(effect=0.0, seed=0, patients=150):
    """Age marks class A and smoking class B. Both have gaps."""
    layers, samples = tables(patients=patients, effect=effect, seed=seed)
    random, labels = np.random.default_rng(seed), samples["label"]
    age = (random.normal(55, 6, patients) + 12 * (labels == "A")).round().astype(str)
    smokes = np.where(random.random(patients) < 0.1 + 0.7 * (labels == "B"), "Yes", "No")
    samples = samples.assign(Age=age, smoker=smokes, grade=labels + (np.arange(patients) % 2).astype(str))
    samples = samples.assign(vital_status=random.choice(["alive", "dead"], patients))
    samples.iloc[3, 2], samples.iloc[4, 2], samples.iloc[5, 3] = None, "unknown", None
    return make_cohort(layers, samples)


def test_numbers_and_categories_become_a_layer_with_their_gaps():
    cohort = with_clinical(with_columns(), ["age", "SMOKER"])
    values = cohort.layers["clinical"].values
    assert values.columns.tolist() == ["Age", "smoker=No", "smoker=Yes"]
    assert values.isna().sum().tolist() == [2, 1, 1]
    assert "'unknown'" in " ".join(map(str, cohort.report.notes))
    with pytest.raises(InputError, match="no clinical column 'weight'"):
        with_clinical(with_columns(), ["weight"])


def test_a_column_that_gives_the_answer_away_is_questioned(tmp_path):
    cohort = with_columns()
    found = doubts(cohort, ["age", "smoker", "grade", "vital_status"])
    assert ("restates" in found.pop("grade"), "outcome" in found.pop("vital_status"), found) == (
        True,
        True,
        {},
    )
    with pytest.raises(InputError, match="--keep-label-like"):
        fitted_here("run", cohort, clinical=("grade",))
    assert "clinical" in fitted_here("run", clinical=("grade",), keep_label_like=True).layers
    cohort.layers["mrna"].values.to_csv(tmp_path / "mrna.csv")
    cohort.samples.drop(columns="patient").to_csv(tmp_path / "sheet.csv")
    files = "new", {"mrna": tmp_path / "mrna.csv"}, tmp_path / "sheet.csv"
    with pytest.raises(AmbiguityError, match="restates the label"):
        api.import_cohort(*files, label_column="label", clinical="age, grade")
    imported = api.import_cohort(*files, label_column="label", clinical="age, grade", label_like="drop")
    assert imported.layers["clinical"].values.columns.tolist() == ["Age"]


@pytest.mark.parametrize(("effect", "omics_add"), [(0, False), (3, True)])
def test_the_study_says_whether_omics_add_to_the_clinic(effect, omics_add):
    run = fitted_here("study", with_columns(effect), study="clinical", clinical=("age", "smoker"), folds=5)
    tests = api.table(run, "comparisons").set_index("a")
    tests = tests["p_adjusted"].where(tests["difference"] < 0, 1) < 0.05
    assert tests["Logistic regression: clinical alone"] == omics_add
    assert tests["Logistic regression: omics alone"] != omics_add
    with pytest.raises(InputError, match="--clinical"):
        fitted_here("none", study="clinical")


def test_a_new_patients_clinical_sheet_is_read_as_in_training(tmp_path):
    run = fitted_here("run", with_columns(), ("stack",), clinical=("age", "smoker"))
    new = with_columns(seed=1, patients=30)
    new.layers["mrna"].values.to_csv(tmp_path / "mrna.csv")
    sheet = new.samples[["smoker", "Age"]].assign(smoker=new.samples["smoker"].str.upper())
    sheet[::-1].rename(columns=str.upper).to_csv(tmp_path / "clinical.csv")
    calls = api.predict(run, {name: tmp_path / f"{name}.csv" for name in ("mrna", "clinical")})
    assert (calls["predicted"] == new.labels.to_numpy()).mean() > 0.55
    assert all(
        words in report(run) for words in ("Table 1", "The clinical variables Age, smoker", "--clinical=age")
    )


def one_variable(values, labels):
    ids = [f"S{number}" for number in range(len(labels))]
    layer = Layer("other", pd.DataFrame({"x": np.arange(len(ids))}, ids))
    return table_one(make_cohort({"x": layer}, pd.DataFrame({"label": list(labels), "v": list(values)}, ids)))


@pytest.mark.parametrize(
    ("counts", "test", "expected", "within"),
    [
        ([12, 8, 5, 15, 9, 11], "Chi-squared", 0.081161668, 1e-6),
        ([7, 2, 3, 8], "Fisher's exact", 0.069778519, 1e-6),
        ([5, 1, 2, 4, 1, 6], "Fisher's, simulated", 0.061721045, 0.006),
    ],
)
def test_table_one_of_categories_equals_r(counts, test, expected, within):
    cells = np.repeat(np.arange(len(counts)), counts)
    row = one_variable(np.array(["no", "yes"])[cells % 2], cells // 2).iloc[1]
    assert (row["test"], row["p"]) == (test, pytest.approx(expected, abs=within))
    assert row["class:0"] == f"{counts[0]} ({counts[0] / sum(counts[:2]):.0%})"


def test_table_one_of_numbers_equals_r_and_counts_the_gaps():
    row = one_variable([*PATIENTS["age"], None], [*PATIENTS["group"], "a"]).iloc[1]
    assert (row["class:a"], row["missing"], row["p"]) == ("53.5 (48.5–60.25)", 1, pytest.approx(0.75664799))
