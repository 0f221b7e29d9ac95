import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from core.cli import main
from core.cohort.cohort import Layer, make_cohort
from core.cohort.store import save_cohort
from core.common.errors import InputError
from core.importing.newcomers import Template, pair_features, read_newcomers
from core.importing.request import LayerRequest
from core.knowledge.tables import table
from core.models.registry import MAIN_MODELS
from core.prediction.portable import from_file, to_bytes
from core.prediction.predictor import final_predictor
from core.prediction.scoring import predict
from core.prediction.validation import match_classes
from core.runs.create import create_run
from core.runs.folder import open_run
from core.runs.settings import RunSettings
from core.worker.fitting import run_fit
from tests.synthetic import tables

GENES = table("genes").query("gene_type == 'protein-coding'").set_index("entrez")["symbol"][2000:2120]
CLASSES = np.array(["Basal-like", "Luminal A", "Luminal B"])


def tissue(patients, seed, kind=0):
    """Expression with levels, programmes and classes that are the tissue's own, and the labels."""
    own, random = np.random.default_rng(kind), np.random.default_rng([kind, seed])
    truth = np.arange(patients) % 3
    programmes = np.hstack([random.normal(size=(patients, 3)), 1.5 * np.eye(3)[truth]])
    values = (
        own.uniform(4, 12, 120)
        + 0.6 * programmes @ own.normal(size=(6, 120))
        + 0.5 * random.normal(size=(patients, 120))
    )
    ids = [f"{seed}x{number}" for number in range(patients)]
    return pd.DataFrame(values.clip(min=0).round(3), ids, GENES.tolist()), pd.Series(
        CLASSES[truth], ids, name="label"
    )


@pytest.fixture
def score(tmp_path, capsys):
    """Train on the first tissue, and return a function that scores a table through the command line."""
    values, labels = tissue(150, 1)
    save_cohort(make_cohort({"mrna": Layer("mrna", values, {"scale": "log"})}, labels.to_frame()), "tissue")
    run = create_run("trained", RunSettings(cohort="tissue", models=("logistic",), folds=3))
    for fit in run.fits():
        run_fit(run, fit, "cpu")

    def call(table, *options):
        table.to_csv(tmp_path / "new.csv")
        code = main(["predict", "trained", "--layer", f"mrna={tmp_path / 'new.csv'}", *options])
        printed = capsys.readouterr()
        return printed.err if code else pd.read_csv(io.StringIO(printed.out), index_col=0), printed.err

    return call


def test_a_call_is_the_same_alone_in_any_layout_and_under_other_names(score):
    values, labels = tissue(60, 2)
    calls, _ = score(values)
    assert (calls["status"] == "called").mean() > 0.9
    assert (calls["predicted"] == labels[calls.index]).mean() > 0.9
    patient = values.iloc[[7]].set_axis(GENES.index, axis=1).T[::-1]
    pd.testing.assert_frame_equal(
        score(patient)[0].filter(like="p:"),
        calls.loc[patient.columns].filter(like="p:"),
        atol=1e-5,
        check_names=False,
    )


def test_many_absent_features_mean_a_refit_with_its_expected_accuracy(score):
    values, labels = tissue(60, 2)
    calls, said = score(values.iloc[:, :40])
    assert "refitted" in said
    assert "cross-validation in the training cohort got" in said
    assert (calls["predicted"] == labels[calls.index]).mean() > 0.9


def test_another_scale_is_refused_until_it_is_named(score):
    values = tissue(20, 2)[0]
    calls, _ = score(2**values - 1)
    assert set(calls["status"]) == {"refused"}
    assert calls["reason"].str.contains("--scale").all()
    assert calls.filter(like="p:").isna().all(axis=None)
    pd.testing.assert_frame_equal(
        score(2**values - 1, "--scale", "mrna=linear")[0], score(values)[0], atol=1e-4
    )


def test_another_platform_is_refused_until_it_is_aligned(score, tmp_path):
    values, labels = tissue(60, 2)
    array = values * 0.6 + np.random.default_rng(0).normal(0, 2, 120)
    assert set(score(array)[0]["status"]) == {"refused"}
    labels.replace({"Basal-like": "BRCA_Basal", "Luminal A": "lumA", "Luminal B": "Claudin"}).to_csv(
        tmp_path / "labels.csv"
    )
    calls, said = score(array, "--align", "--labels", str(tmp_path / "labels.csv"))
    assert (calls["predicted"] == labels[calls.index]).mean() > 0.9
    for words in (
        "training mix of classes",
        "of 40 patients",
        "No label is 'Luminal B'",
        "does not know 'Claudin'",
    ):
        assert words in said
    assert "needs 30 samples" in score(array[:10], "--align")[0]


@pytest.mark.parametrize("options", [(), ("--align",)])
def test_another_tissue_gets_no_call(score, options):
    assert set(score(tissue(60, 2, kind=1)[0], *options)[0]["status"]) == {"refused"}
    mixed = score(pd.concat([tissue(54, 2)[0], tissue(6, 3, kind=1)[0]]), *options)[0]
    assert set(mixed.filter(like="3x", axis=0)["status"]) == {"refused"}


def test_a_mostly_blank_patient_is_refused_and_an_unsure_one_deferred(score):
    values = tissue(6, 2)[0]
    values.iloc[0, 30:] = np.nan
    calls, _ = score(values, "--level", "0.999")
    assert "are blank" in calls["reason"].iloc[0]
    # No 150 patients can vouch for 99.9%, so no class is ruled out.
    assert calls["status"].tolist() == ["refused"] + ["deferred"] * 5
    assert calls["set"].iloc[1] == "; ".join(CLASSES)


def test_the_training_recipe_is_replayed(tmp_path):
    template = Template(
        "methylation", ["island"], {"scale": "percent", "clusters": {"island": ["cg00000001", "cg00000002"]}}
    )
    (tmp_path / "one.tsv").write_text("probe\tP1\ncg00000001\t0.5\ncg00000002\t0.7\ncg00000003\t0.9\n")
    cohort = read_newcomers([LayerRequest("DNA", (tmp_path / "one.tsv",))], {"dna": template})
    assert cohort.layers["dna"].values.loc["P1", "island"] == pytest.approx(0.006)


def test_other_spellings_of_classes_are_matched_but_never_guessed():
    classes = ["Basal-like", "HER2-enriched", "Luminal A", "Luminal B", "ER+", "Grade 2"]
    expected = {
        "BRCA_LumA": "Luminal A",
        "luminal_b": "Luminal B",
        "Her2": "HER2-enriched",
        "basal": "Basal-like",
    }
    expected |= dict.fromkeys(["Luminal", "ER-", "Grade 3", "HER2-", "B"])
    assert match_classes(expected, classes) == expected
    assert match_classes(["B"], classes, {"B": "lumb"}) == {"B": "Luminal B"}


@pytest.mark.parametrize("model", MAIN_MODELS)
def test_a_saved_model_gives_the_same_calls_and_holds_no_ids(run, tmp_path, model):
    predictor, layers = final_predictor(run, model), tables(patients=20, seed=9)[0]
    layers["mirna"] = Layer("mirna", layers["mirna"].values[::2])
    (path := tmp_path / "model.subtyper").write_bytes(to_bytes(predictor))
    cohort = make_cohort(layers)
    expected = predict(predictor, cohort).calls
    pd.testing.assert_frame_equal(predict(from_file(path), cohort).calls, expected, atol=1e-5)
    shuffled = predict(predictor, cohort.take(cohort.ids[[5, 2, 11]])).calls
    pd.testing.assert_frame_equal(shuffled, expected.iloc[[5, 2, 11]].reset_index(drop=True), atol=1e-5)
    with zipfile.ZipFile(path) as archive:
        assert {name.partition(".")[2] for name in archive.namelist()} == {"json", "safetensors"}
        assert not any(b'"P0' in archive.read(name) for name in archive.namelist())
    path.write_bytes(path.read_bytes()[:-99])
    with pytest.raises(InputError, match=r"model\.subtyper"):
        from_file(path)


def test_the_user_is_told_before_measurements_are_saved(run, tmp_path, capsys):
    save = ["save", run.name, "--output", str(tmp_path / "model")]
    assert main(save) == 1
    assert "the file holds their measurements" in capsys.readouterr().err
    assert not (tmp_path / "model").exists()
    assert main([*save, "--with-patient-data"]) == 0
    tables(patients=3, seed=9)[0]["mrna"].values.to_csv(tmp_path / "new.csv")
    assert main(["predict", str(tmp_path / "model"), "--layer", f"mrna={tmp_path / 'new.csv'}"]) == 0
    assert pd.read_csv(io.StringIO(capsys.readouterr().out))["predicted"].tolist() == ["A", "B", "C"]


@pytest.mark.parametrize(("scale", "base"), [("ln", np.e), ("log10", 10)])
def test_other_logarithms_are_refused_until_they_are_named(score, scale, base):
    values = tissue(20, 2)[0]
    calls, _ = score(values / np.log2(base))
    assert set(calls["status"]) == {"refused"}
    assert calls["reason"].str.contains("--scale").all()
    named = score(values / np.log2(base), "--scale", f"mrna={scale}")[0]
    pd.testing.assert_frame_equal(named, score(values)[0], atol=1e-4)


def test_filled_blanks_are_reported(score):
    values = tissue(6, 2)[0]
    assert "blank" not in score(values)[1]
    values.iloc[1, ::10] = np.nan
    calls, said = score(values)
    (used,) = final_predictor(open_run("trained"), "logistic").model.scaler_.moments.values()
    share = values[used.index].iloc[1].isna().mean()
    assert calls["filled"].tolist() == pytest.approx([0, share, 0, 0, 0, 0])
    assert f"blank values of 1 sample took their training means: '2x1 ({share:.1%})'" in said


def test_features_that_cannot_carry_a_call_are_refused(score):
    training, labels = tissue(150, 1)
    spread = training.groupby(labels).mean().std().sort_values()
    values = tissue(20, 2)[0]
    calls, _ = score(values[spread.index[:4]])
    assert calls["reason"].str.contains("cannot carry a call").all()
    assert "refused" not in set(score(values[spread.index[-4:]])[0]["status"][:10])


def test_training_patients_are_named_and_left_out_of_the_score(score, tmp_path):
    (old, old_labels), (new, new_labels) = tissue(150, 1), tissue(12, 2)
    # Two come under new ids, and one stranger happens to bear a training patient's.
    names = {"1x0": "again", "1x1": "once more", "2x0": "1x99"}
    pd.concat([old_labels[:5], new_labels]).rename(names).to_csv(tmp_path / "labels.csv")
    calls, said = score(pd.concat([old[:5], new]).rename(names), "--labels", str(tmp_path / "labels.csv"))
    assert sorted(calls.index[calls["trained_on"]]) == ["1x2", "1x3", "1x4", "again", "once more"]
    assert "5 patients are left out of the score" in said
    assert "of 12 patients" in said
    assert calls.columns[1:3].tolist() == ["predicted", "given_label"]


def newcomers(tmp_path, layers):
    """Read files, given as text by layer, for a model of three genes in each."""
    requests = []
    for name, texts in layers.items():
        paths = [tmp_path / f"{name}-file{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        requests.append(LayerRequest(name, paths))
    templates = {name: Template(name, ["ESR1", "ERBB2", "KRT5"], {}) for name in layers}
    return read_newcomers(requests, templates)


COLUMN, ROW = "gene,{}\nESR1,{}\nERBB2,0.2\nKRT5,0.3\n", "id,sex,ESR1,ERBB2,KRT5\n{},F,{},0.2,0.3\n"


@pytest.mark.parametrize("layout", [COLUMN, ROW])
def test_single_patients_keep_their_ids_alone_or_together(tmp_path, layout):
    assert newcomers(tmp_path, {"mrna": [layout.format(1042, 0.5)]}).ids.tolist() == ["1042"]
    cohort = newcomers(tmp_path, {"mrna": [layout.format(1, 0.5), layout.format("K2", 0.25)]})
    assert cohort.layers["mrna"].values["ESR1"].to_dict() == {"1": 0.5, "K2": 0.25}


@pytest.mark.parametrize(
    ("first", "second", "patients"),
    [("K1_rna", "K1_meth", ["K1"]), ("RNA-K1", "K1.methylation", ["K1"]), ("K1_T", "K1_N", ["K1_N", "K1_T"])],
)
def test_a_layers_mark_does_not_split_a_patient(tmp_path, first, second, patients):
    cohort = newcomers(
        tmp_path, {"mrna": [COLUMN.format(first, 0.5)], "methylation": [COLUMN.format(second, 0.5)]}
    )
    assert cohort.ids.tolist() == patients


def test_a_gene_that_a_list_of_mutations_lacks_is_not_mutated(tmp_path):
    text = "Hugo_Symbol,Variant_Classification,Tumor_Sample_Barcode\n"
    text += "ERBB2,Missense_Mutation,K1\nMYC,Splice_Site,K2\n"
    assert newcomers(tmp_path, {"mutation": [text]}).layers["mutation"].values.to_numpy().tolist() == [
        [0, 1, 0],
        [0, 0, 0],
    ]


def test_protein_groups_pair_by_their_leading_accession():
    pairs = pair_features(
        ["P04637", "sp|P03372|ESR1_HUMAN;Q1", "P99999"], ["P03372;P03372-2", "P04637;K7PPA8"], "protein"
    )
    assert pairs.to_numpy().tolist() == [[1, "P03372;P03372-2"], [0, "P04637;K7PPA8"]]
