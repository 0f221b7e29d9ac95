"""Index columns, annotations and decorated ids change nothing, and a match by chance is no evidence."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.common.errors import AmbiguityError, InputError
from core.importing.request import ImportRequest, LayerRequest
from core.knowledge.tables import table as knowledge
from tests.importing.conftest import said

ID_STYLES = ["{}", "P{:03}", "pt-{}", "S{}A"]
DECORATIONS = [
    *(
        "{}.bam",
        "LFQ intensity {}",
        "{}.AVG_Beta",
        "{}_rna",
        "bam/{}/Aligned.out.bam",
        "BAM/{}ALIGNED.OUT.BAM",
        "/data/run2/{}.sorted.bam",
    ),
    *("{}Aligned.sortedByCoord.out.bam", "Sample_{}", "D:\\runs\\{}.raw", "counts.{}", "{} (TPM)"),
]


def shuffled(files, seed, style):
    """The table and the sheet, each in an order of its own, under ids in this style."""
    random = np.random.default_rng(seed)
    ids = [style.format(number) for number in random.permutation(30) + 1]
    table, sheet = files.table.set_axis(ids), files.sheet.set_axis(ids)
    return table.iloc[random.permutation(30)], sheet.iloc[random.permutation(30)], random


def assert_unchanged(cohort, table, sheet):
    found = cohort.layers["mrna"].values
    assert (set(found.index), set(found.columns)) == (set(table.index), set(table.columns))
    np.testing.assert_allclose(found.loc[table.index, table.columns], table, 1e-6)
    assert cohort.labels.to_dict() == sheet["label"].to_dict()
    assert cohort.samples["patient"].is_unique


@settings(max_examples=60)
@given(
    seed=st.integers(0, 999),
    style=st.sampled_from(ID_STYLES),
    where=st.sampled_from(["sheet", "rows", "columns", "wide"]),
    heading=st.sampled_from(["", "Unnamed: 0", "X", "index", "...1", "No."]),
    ids=st.sampled_from(["sample_id", "Patient", "id", "tube"]),
    first=st.sampled_from([0, 1]),
    resorted=st.booleans(),
)
def test_an_index_column_changes_nothing_or_raises_a_question(
    files, seed, style, where, heading, ids, first, resorted
):
    table, sheet, random = shuffled(files, seed, style)

    def indexed(frame, name):
        numbers = random.permutation(len(frame)) if resorted and heading != "No." else np.arange(len(frame))
        return frame.reset_index(names=name).set_axis(numbers + first).to_csv(index_label=heading)

    saved = {
        "sheet": lambda: (table, indexed(sheet, ids)),
        "rows": lambda: (indexed(table, ids), sheet),
        "columns": lambda: (indexed(table.T, "gene"), sheet),
        "wide": lambda: (indexed(table.join(sheet), ids),) * 2,
    }[where]()
    try:
        cohort = files.cohort(*saved)
    except AmbiguityError:
        # Only numbers under a heading that says nothing can be mistaken for row numbers.
        assert style == "{}"
        assert ids == "tube" or heading == "No."
    else:
        assert_unchanged(cohort, table, sheet)


ABOUT_SAMPLES = {
    "age": lambda random, size: random.integers(1, 31, size),
    "ER_IHC": lambda random, size: random.integers(0, 2, size),
    "Tumour size (cm)": lambda random, size: random.uniform(1, 9, size).round(1),
    "_marker": lambda random, size: random.uniform(1, 9, size),
    "serum marker": lambda random, size: random.uniform(1, 9, size),
    "stage": lambda random, size: random.choice(["1", "2", "2", "3", "2a"], size),
    "notes": lambda random, size: random.choice(["", "", "fine", "repeat"], size),
}
ABOUT_FEATURES = {
    "Detection Pval": lambda random, size: random.random(size),
    "adj.P.Val": lambda random, size: random.random(size),
    "log2FoldChange": lambda random, size: random.normal(size=size),
    "Score": lambda random, size: random.uniform(1, 300, size),
    "Hits": lambda random, size: random.integers(1, 30, size),
    "Chromosome": lambda random, size: random.integers(1, 23, size),
    "call": lambda random, size: random.choice(list("PAM"), size),
}


@settings(max_examples=60)
@given(
    seed=st.integers(0, 999),
    style=st.sampled_from(ID_STYLES),
    where=st.sampled_from(["sheet", "rows", "columns", "wide", "turned"]),
    which=st.sets(st.integers(0, 6), min_size=1),
    before=st.booleans(),
)
def test_an_annotation_changes_nothing(files, seed, style, where, which, before):
    table, sheet, random = shuffled(files, seed, style)

    def annotated(frame, makers):
        chosen = [list(makers.items())[place] for place in which]
        extra = pd.DataFrame({name: make(random, len(frame)) for name, make in chosen}, frame.index)
        return pd.concat([extra, frame] if before else [frame, extra], axis=1)

    saved = {
        "sheet": lambda: (table, annotated(sheet, ABOUT_SAMPLES)),
        "rows": lambda: (annotated(table, ABOUT_SAMPLES), sheet),
        "columns": lambda: (annotated(table.T, ABOUT_FEATURES), sheet),
        "wide": lambda: (annotated(table.join(sheet), ABOUT_SAMPLES),) * 2,
        "turned": lambda: (annotated(table.join(sheet), ABOUT_SAMPLES).T,) * 2,
    }[where]()
    assert_unchanged(files.cohort(*saved), table, sheet)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 999),
    style=st.sampled_from(ID_STYLES),
    decoration=st.sampled_from(DECORATIONS),
    turned=st.booleans(),
)
def test_a_decoration_changes_nothing(files, seed, style, decoration, turned):
    table, sheet, _ = shuffled(files, seed, style)
    decorated = table.rename(index=decoration.format)
    assert_unchanged(files.cohort(decorated.T if turned else decorated, sheet), table, sheet)


def test_a_decoration_may_vary_but_never_hides_another_tissue(files):
    runs = files.table.set_axis([f"{name}_S{number}_L001" for number, name in enumerate(files.table.index)])
    assert_unchanged(files.cohort(runs.T), files.table, files.sheet)
    both = pd.concat([files.table.rename(index="{}_T".format), files.table.rename(index="{}_N".format) - 1])
    cohort = files.cohort(both.T)
    assert cohort.labels.dropna().index.tolist() == files.table.index.tolist()
    np.testing.assert_allclose(cohort.layers["mrna"].values.loc[files.table.index], files.table, 1e-6)


def test_two_columns_for_each_sample_raise_a_question(files):
    both = pd.concat(
        [files.table.rename(index="{}_pre".format), files.table.rename(index="{}_post".format) + 1]
    ).T
    with pytest.raises(AmbiguityError, match="one of 'pre', 'post'"):
        files.cohort(both)
    np.testing.assert_allclose(files.values(both, quantity="post"), files.table + 1, 1e-6)


def test_layers_with_their_own_endings_are_one_patient(files):
    methylation = files.layer("methylation", (files.table / 14).rename(index="{}_meth".format))
    cohort = files.cohort(
        files.table.rename(index="{}_rna".format),
        files.sheet.rename(index="{}_rna".format),
        more=[methylation],
    )
    assert (len(cohort), cohort.labels.count(), cohort.presence().all(axis=None)) == (30, 30, True)


def test_numbers_that_match_by_accident_raise_a_question(files):
    table = files.table.set_axis(range(1, 31))
    sheet = files.sheet.reset_index(names="sample").set_axis(range(1, 31))
    with pytest.raises(AmbiguityError, match="only the numbers of 'column 1' match"):
        files.cohort(table, sheet.to_csv())
    assert files.cohort(table, sheet.to_csv(), sample_column="column 1").labels.count() == 30
    with pytest.raises(AmbiguityError, match="only the numbers of 'age' match"):
        files.cohort(table, files.sheet.assign(age=range(20, 50)))
    rivals = files.sheet.assign(lab_id=range(30, 0, -1), old_id=np.roll(range(1, 31), 7)).to_csv(index=False)
    with pytest.raises(AmbiguityError, match="each match the samples, in different orders"):
        files.cohort(table, rivals)
    assert files.cohort(table, rivals, sample_column="lab_id").labels["30"] == "A"


def test_numbers_are_genes_only_if_that_is_too_good_for_chance(files):
    entrez = knowledge("genes")["entrez"]
    wide = pd.concat([files.table] * 10, axis=1) + np.random.default_rng(0).normal(size=(30, 200))

    def matched(table, **options):
        return files.cohort(table.T, **options).graph.nodes["matched"].mean()

    assert matched(wide.set_axis(entrez[1000:9000:40], axis=1)) == 1
    assert matched(probes := wide.set_axis(range(1, 201), axis=1)) == 0
    assert matched(probes, numbered="entrez") > 0.5
    few = files.table.iloc[:, :3].set_axis([2099, 2064, 7157], axis=1)
    with pytest.raises(AmbiguityError, match="--numbered mrna=CHOICE"):
        matched(few)
    assert files.cohort(few.T.to_csv(index_label="Entrez")).graph.nodes["symbol"].tolist() == [
        "ESR1",
        "ERBB2",
        "TP53",
    ]


def test_the_user_can_move_columns_either_way(files):
    wide = files.table.assign(age=np.arange(30) % 7 + 50.5).join(files.sheet)
    cohort = files.cohort(wide, wide, annotations="MYC", measurements="age")
    assert {"age", "MYC"} & set(cohort.layers["mrna"].values) == {"age"}
    assert "MYC" in cohort.samples
    with pytest.raises(InputError, match="has no column or row 'weight'"):
        files.cohort(wide, wide, annotations="weight")
    clinical = files.layer(
        "clinical", wide[["age"]].assign(grade=np.arange(30) % 2, size=np.arange(30.0) % 5)
    )
    assert files.cohort(more=[clinical]).layers["clinical"].values.shape == (30, 3)


def test_a_stray_word_is_a_mistake_wherever_it_stands(files):
    long = pd.concat([files.table] * 5).set_axis([f"P{number:03}" for number in range(150)]).astype(object)
    long.iloc[:40, 3] = "low"
    for table in long, long[::-1]:
        with pytest.raises(InputError, match="'low' is not a number"):
            files.cohort(table)


def test_a_short_row_is_damage_in_a_file_that_marks_its_gaps(files):
    lines = files.table.mask(files.table > 9).to_csv(na_rep="NA").splitlines()
    lines[5] = lines[5].rpartition(",")[0]
    with pytest.raises(InputError, match="line 6, has 20 cells"):
        files.cohort("\n".join(lines) + "\n")


@pytest.mark.parametrize("leak", ["code", "score"])
def test_a_feature_that_restates_the_label_is_questioned(files, leak):
    codes = pd.Series(np.arange(30) % 3, files.table.index)
    table = files.table.assign(
        MYC=codes if leak == "code" else codes + np.random.default_rng(0).normal(0, 0.05, 30)
    )
    with pytest.raises(AmbiguityError, match="'MYC' all but equals the label"):
        files.cohort(table)
    assert "MYC" not in files.values(table, label_like="drop")
    assert "all but equals the label: 'MYC'" in said(files.cohort(table, label_like="keep"))
    # A strong marker is none, and nor is a layer that tells the classes apart throughout.
    assert "MYC" in files.values(files.table.assign(MYC=files.table["MYC"] + 2 * codes))
    assert "MYC" in files.values(files.table / 10 + np.outer(codes, np.ones(20)) * 3)


def replicates(files, noise):
    """Ten patients with three samples each."""
    patients = np.arange(30) % 10
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        8 + random.normal(size=(10, 100))[patients] + random.normal(0, noise, (30, 100)), files.table.index
    ).add_prefix("G")
    return (
        table,
        files.sheet.assign(label=np.array(["A", "B"])[patients % 2]),
        pd.Series(patients, table.index).map("u{}".format),
    )


def test_a_column_of_patients_is_known_by_what_it_holds(files):
    table, sheet, patients = replicates(files, noise=0.8)
    assert (
        files.cohort(table, sheet.assign(origin=patients)).samples["patient"].tolist()
        == patients.sort_index().tolist()
    )
    shuffled_column = np.random.default_rng(0).permutation(patients)
    assert files.cohort(table, sheet.assign(origin=shuffled_column)).samples["patient"].is_unique
    ids = [f"{patient}-{'abc'[row // 10]}" for row, patient in enumerate(patients)]
    assert files.cohort(table.set_axis(ids), sheet.set_axis(ids)).samples["patient"].nunique() == 10


def test_a_doubtful_column_of_patients_raises_a_question(files):
    table, sheet, patients = replicates(files, noise=30)
    with pytest.raises(AmbiguityError, match="one of 'origin', 'none'"):
        files.cohort(table / 20, sheet.assign(origin=patients))
    for answer, count in ("origin", 10), ("none", 30):
        assert (
            files.cohort(table / 20, sheet.assign(origin=patients), patient_column=answer)
            .samples["patient"]
            .nunique()
            == count
        )


def test_sites_that_differ_in_case_are_one_and_a_lone_dash_is_a_gap(files):
    sheet = files.sheet.assign(site=["Leeds", "LEEDS", "leeds ", "York", "York"] * 6)
    sheet.iloc[0, 0] = "-"
    cohort = files.cohort(sheet=sheet)
    assert sorted(cohort.samples["site"].value_counts()) == [12, 18]
    assert cohort.classes == ["A", "B", "C"]


def test_a_lone_name_is_one_item(files):
    sheet = files.sheet.assign(label=["1", "2", "12"] * 10)
    assert files.cohort(sheet=sheet, drop="12").classes == ["1", "2"]
    request = ImportRequest((LayerRequest("mrna", "table.csv"),), "labels.csv", targets="miRDB")
    assert (request.layers[0].files[0].name, request.labels[0].name, request.targets) == (
        "table.csv",
        "labels.csv",
        ("miRDB",),
    )


def test_a_column_with_no_label_is_a_sample_only_if_it_looks_like_one(files):
    table = (files.table + np.arange(20)).T
    errors = (table / 100).rename(columns="{}_SE".format)
    cohort = files.cohort(pd.concat([table, errors], axis=1).assign(Pool=table["P000"] + 0.1) / 2)
    assert set(cohort.ids) == {*files.table.index, "Pool"}


def test_codes_and_fractions_among_counts_describe_the_samples(files):
    counts, random = (2**files.table * 4).round(), np.random.default_rng(0)
    table = counts.assign(
        IHC=random.integers(0, 4, 30), PSA=random.uniform(1, 90, 30), BRCA1=random.integers(0, 3, 30)
    )
    assert set(files.values(table)) == {*counts, "BRCA1"}
