import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import Ridge

from core import api
from core.cli import main
from core.cohort.cohort import Layer, make_cohort
from core.common.errors import InputError
from core.models.panel.selection import forward_selection
from core.models.panel.settings import PanelSettings
from core.models.panel.wishes import candidates
from core.models.registry import estimator
from core.prediction.portable import to_bytes
from core.prediction.predictor import final_predictor
from core.prediction.privacy import privacy_notice
from core.reporting import panels
from core.reporting.report import report
from tests.synthetic import PLANTED, fitted_here, synthetic, tables


def chosen(cohort, **settings):
    model = estimator("panel")(inner_folds=2, **settings).fit(cohort)
    return {(layer, name) for layer, table in model.scaler_.moments.items() for name in table.index}


def panel_run(cohort, name="panel", **settings):
    parameters = {"panel": {"size": 3, "layers": "mrna", "inner_folds": 2}}
    return fitted_here(name, cohort, ("panel",), **{"parameters": parameters} | settings)


def test_forward_selection_equals_refitting_at_each_step():
    random = np.random.default_rng(0)
    values = random.normal(size=(40, 4)) @ random.normal(size=(4, 15)) + random.normal(size=(40, 15))
    targets, expected = values @ random.normal(size=(15, 2)), []

    def error(columns):
        fit = Ridge(9).fit(values[:, columns], targets)
        return np.square(fit.predict(values[:, columns]) - targets).sum() + 9 * np.square(fit.coef_).sum()

    for _ in range(6):
        expected.append(min(set(range(15)) - set(expected), key=lambda column: error([*expected, column])))
    assert forward_selection(values, targets, 6, 9, np.ones(15), np.zeros(15, bool)).tolist() == expected


def test_layers_prices_and_wishes_steer_the_choice(cohort):
    assert chosen(cohort, size=3, layers="MIRNA") == {("mirna", name) for name in PLANTED["mirna"]}
    cheap = chosen(cohort, size=2, prices="mrna=50, mirna=50, methylation=1")
    assert {layer for layer, _ in cheap} == {"methylation"}
    wished = chosen(cohort, size=4, layers="mrna,methylation", require="met, methylation:KRAS", forbid="HER2")
    assert {("mrna", "MET"), ("methylation", "KRAS")} < wished
    assert "ERBB2" not in {name for _, name in wished}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"layers": "protein"}, "no layer 'protein'"),
        ({"prices": "mrna=1"}, "Give a price for"),
        ({"prices": "mrna=free"}, "LAYER=NUMBER"),
        ({"require": "BRCA1"}, "cannot require 'BRCA1'"),
        ({"require": "MET", "forbid": "MET"}, "cannot require 'MET'"),
        ({"require": "MET KRAS", "size": 1}, "cannot hold the 2"),
    ],
)
def test_a_wish_that_cannot_be_met_is_named(cohort, settings, words):
    with pytest.raises(InputError, match=words):
        candidates(cohort, PanelSettings(**settings))


def test_the_final_panel_needs_only_its_features_and_a_spreadsheet_gives_its_calls(tmp_path, capsys):
    layers, samples = tables(effect=2.5)
    layers["mrna"].values["GRB7"] = layers["mrna"].values["ERBB2"] + np.random.default_rng(1).normal(0, 1, 90)
    run = panel_run(make_cohort(layers, samples))
    members = api.table(run, "panel").set_index("feature")
    assert members.loc[PLANTED["mrna"], ["direction", "class"]].to_numpy().tolist() == [
        ["high", name] for name in "ABC"
    ]
    assert members.loc[PLANTED["mrna"], "stability"].round(2).tolist() == [1, 0.67, 1]  # GRB7 stood in once.
    assert (members.loc["ERBB2", "stand_ins"][:4], members.loc["ESR1", "stand_ins"]) == ("GRB7", "")
    assert not privacy_notice("panel")
    (tmp_path / "panel").write_bytes(to_bytes(final_predictor(run, "panel")))
    new = tables(patients=9, seed=4, effect=2.5)[0]["mrna"].values[members.index]
    new.to_csv(tmp_path / "new.csv")
    assert main(["predict", str(tmp_path / "panel"), "--layer", f"mrna={tmp_path / 'new.csv'}"]) == 0
    calls = pd.read_csv(io.StringIO(capsys.readouterr().out)).query("status != 'refused'").set_index("sample")
    formula = api.table(run, "panel-formula").set_index("feature")
    scores = ((new - formula["mean"]) / formula["sd"]).clip(-6, 6).assign(**{"(intercept)": 1})
    by_hand = softmax(scores.loc[calls.index] @ formula.filter(like="coefficient:"), axis=1)
    assert len(calls) > 6
    np.testing.assert_allclose(calls.filter(like="p:"), by_hand, atol=1e-4)
    assert "forward selection" in report(run)


def test_the_curve_has_the_panels_own_score_and_names_the_smallest_that_will_do():
    run = panel_run(synthetic(effect=5, patients=120))
    sizes = api.table(run, "panel-sizes").set_index("size")
    assert sizes.loc[3, "mean"] == pytest.approx(api.table(run, "metrics")["mean"][0])
    assert (sizes.loc[1, "enough"], sizes.loc[3, "enough"]) == (False, True)
    assert "smallest panel that is not clearly worse" in panels.how_few(sizes.reset_index())
    assert "No panel of up to 1" in panels.how_few(sizes.reset_index()[:1])
    assert "0 of the 3" in panels.steadiness(api.table(run, "panel").assign(stability=0.2))


@pytest.mark.slow
def test_on_noise_a_panel_scores_chance_and_a_list_of_markers_is_caught(capsys):
    samples = tables()[1]
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 1500)), samples.index).add_prefix("f")
    cohort = make_cohort({"mrna": Layer("other", noise)}, samples)
    first = panel_run(cohort)
    assert api.table(first, "panel-sizes")["mean"].max() < 0.5
    markers = api.table(fitted_here("first"), "biomarkers").query("rank <= 8")["symbol"].unique()
    leaky = fitted_here("leaky", genes=tuple(markers))
    assert api.table(leaky, "metrics")["mean"][0] > 0.6
    assert main(["export", "leaky", "metrics"]) == 0
    for said in *capsys.readouterr(), report(leaky), final_predictor(leaky, "logistic").caveat:
        assert "not estimates for new patients" in said
        assert "of unseen patients correctly" not in said
    assert "'panel'" in leaky.borrowed
    published = (*noise.columns[:20], *markers[:6])
    assert not fitted_here("published", genes=published).borrowed
    assert not fitted_here("published again", genes=published).borrowed
    # Other patients under the same ids are a true test of the list.
    others = make_cohort({"mrna": Layer("other", noise[::-1].set_axis(noise.index))}, samples)
    assert not fitted_here("others", others, cohort="others", genes=tuple(markers)).borrowed
