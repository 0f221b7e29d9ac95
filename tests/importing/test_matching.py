import numpy as np
import pandas as pd
import pytest

from core.cohort import quality
from core.common.errors import AmbiguityError
from core.evaluation.splits import deal_folds
from tests.importing.conftest import said

BARCODES = [f"TCGA-A{number % 2}-A0{number:02}" for number in range(30)]


def test_a_normal_or_a_metastasis_is_never_merged_with_its_tumour(files):
    names = [f"{patient}-01A" for patient in BARCODES[:27]]
    table = files.table.set_axis([*names, f"{BARCODES[0]}-11A", f"{BARCODES[1]}-06A", f"{BARCODES[2]}-01B"])
    cohort = files.cohort(table, files.sheet.set_axis(BARCODES))
    assert len(cohort) == 28
    np.testing.assert_allclose(
        cohort.layers["mrna"].values.loc[[name[:-1] for name in names]], table[:27], 1e-6
    )
    assert pd.isna(cohort.labels[f"{BARCODES[1]}-06"])
    assert cohort.samples.loc[f"{BARCODES[1]}-06", "patient"] == BARCODES[1]
    assert "normal tissue" in said(cohort)
    assert "a further vial" in said(cohort)
    kept = files.cohort(table, files.sheet.set_axis(BARCODES), keep_normals=True)
    assert pd.isna(kept.labels[f"{BARCODES[0]}-11"])


def test_samples_of_one_patient_share_a_fold(files):
    sheet = files.sheet.assign(patient_id=[f"donor {number % 15}" for number in range(30)])
    folds = deal_folds(files.cohort(sheet=sheet).samples, 5, 0)
    assert folds[:15].tolist() == folds[15:].tolist()


def test_patients_who_lack_a_layer_or_a_label_are_kept(files):
    sheet = files.sheet.copy()
    sheet.iloc[:2, 0] = ["", "[Not Available]"]
    cohort = files.cohort(files.table[:25], sheet, more=[files.layer("protein", files.table[10:] - 6)])
    assert cohort.classes == ["A", "B", "C"]
    assert (len(cohort), cohort.labels.count()) == (30, 28)
    assert quality.overlap(cohort)["samples"].tolist() == [15, 10, 5]
    assert cohort.layers["protein"].kind == "protein"


def test_one_gene_under_several_names_is_kept_once(files):
    table = files.table.assign(
        **{"2064": files.table["ERBB2"] * 1.5, "ENSG00000091831.23": 1.5, "ORC6L": 2.5}
    )
    cohort = files.cohort(table)
    symbols = cohort.graph.nodes.set_index("feature")["symbol"]
    assert symbols[["2064", "ESR1", "ORC6L"]].tolist() == ["ERBB2", "ESR1", "ORC6"]
    assert "kept in their place: 'ERBB2', 'ENSG00000091831.23'" in said(cohort)


def test_dates_become_genes_again_unless_they_are_ambiguous(files):
    cohort = files.cohort(files.table.rename(columns={"MYC": "2-Sep", "MET": "1-Mar"}))
    assert "SEPTIN2" in cohort.graph.nodes["symbol"].tolist()
    assert "one of several genes; it is kept apart, with no edges: '1-Mar'" in said(cohort)


def test_classes_are_respelt_merged_renamed_and_dropped(files):
    sheet = files.sheet.assign(label=["Lum A", "lum a", "Lum A", "LumB", "Basal", "Odd"] * 5)
    cohort = files.cohort(sheet=sheet, rename={"lumb": "Lum A", "Basal": "Basal-like"}, drop=("odd",))
    assert cohort.labels.value_counts().to_dict() == {"Lum A": 20, "Basal-like": 5}
    assert len(cohort) == 30


def test_survival_is_read_as_cbioportal_writes_it(files):
    cohort = files.cohort(sheet=files.sheet.assign(OS_MONTHS=1.5, OS_STATUS=["1:DECEASED", "0:LIVING"] * 15))
    assert cohort.roles == {"batch": "site", "time": "OS_MONTHS", "event": "OS_STATUS"}
    assert cohort.samples["OS_STATUS"].tolist() == [1, 0] * 15


@pytest.mark.parametrize(
    ("layer", "scale", "saved", "expected"),
    [
        ("mrna", "log", lambda x: x, lambda x: x),
        ("mrna", "linear", lambda x: 2**x - 1, lambda x: x),
        ("mrna", "z-scores", lambda x: (x - x.mean()) / x.std(), lambda x: (x - x.mean()) / x.std()),
        ("methylation", "beta", lambda x: x / 14, lambda x: x / 14),
        ("methylation", "percent", lambda x: x / 0.14, lambda x: x / 14),
        (
            "methylation",
            "m-values",
            lambda x: np.log2(x / (17 - x)) * 2,
            lambda x: x**2 / (x**2 + (17 - x) ** 2),
        ),
    ],
)
def test_the_scale_is_worked_out_and_transformed_once(files, layer, scale, saved, expected):
    found = files.cohort(saved(files.table), layer=layer).layers[layer]
    assert found.recipe["scale"] == scale
    np.testing.assert_allclose(found.values, expected(files.table), atol=1e-5)
    np.testing.assert_allclose(files.values(found.values, layer=layer), found.values, atol=1e-6)


def test_counts_lose_their_depth(files):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(200, (30, 150)), files.table.index).add_prefix("g")
    np.testing.assert_allclose(files.values(counts.mul(np.arange(1, 31), axis=0)), files.values(counts), 1e-6)


def test_what_is_ambiguous_is_asked_and_the_option_settles_it(files):
    mixed = pd.concat([files.table[:15], 2 ** files.table[15:]])
    with pytest.raises(AmbiguityError, match="--scale mrna=CHOICE"):
        files.cohort(mixed)
    np.testing.assert_allclose(files.values(mixed, scale="as-is"), mixed, 1e-6)
    with pytest.raises(AmbiguityError, match="--kind assay=CHOICE"):
        files.cohort(files.table / 14, layer="assay")
    sheet = files.sheet.rename(columns={"label": "grade"})
    with pytest.raises(AmbiguityError, match="--label-column"):
        files.cohort(sheet=sheet)
    assert files.cohort(sheet=sheet, label_column="GRADE").classes == ["A", "B", "C"]


def test_near_copies_are_flagged_and_share_a_fold(files):
    table = files.table.copy()
    table.loc["P029"] = table.loc["P002"] + np.random.default_rng(0).normal(0, 0.1, 20)
    cohort = files.cohort(table)
    assert cohort.samples["patient"].nunique() == 29
    assert cohort.samples.loc["P029", "patient"] == "P002"
    assert "'P002 and P029 (mrna)'" in quality.warnings(cohort)[0]


def test_a_batch_is_flagged_only_when_it_follows_the_class(files):
    assert not quality.warnings(files.cohort())
    confounded = files.cohort(sheet=files.sheet.assign(site="plate " + files.sheet["label"]))
    assert "so confounded that they cannot be told apart" in quality.warnings(confounded)[0]
