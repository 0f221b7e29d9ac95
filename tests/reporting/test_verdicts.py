"""Each verdict comes out both ways, from calls that do or do not warrant it."""

import numpy as np
import pandas as pd
import pytest

from core.cohort.cohort import Layer, make_cohort
from core.reporting import assays, findings, molecules
from core.results import costs, markers, performance, reliability, what_if
from core.results.comparing import comparisons
from tests.synthetic import fitted_here, synthetic, tables


@pytest.mark.parametrize(("adds", "words"), [(True, "other layers add to"), (False, "add nothing to mrna")])
def test_whether_the_other_layers_add_to_the_best_one(adds, words):
    layers, samples = tables(patients=300, effect=1.5 if adds else 3)
    if not adds:
        noise = tables(patients=300, effect=0, seed=1)[0]
        layers = {
            name: layer if name == "mrna" else Layer(name, noise[name].values)
            for name, layer in layers.items()
        }
    run = fitted_here("layers", make_cohort(layers, samples), folds=10)
    assert words in assays.best_layer(what_if.layer_gain(run, "logistic"))


@pytest.mark.parametrize(("tiny", "beaten"), [({}, False), ({"features": 1}, True)])
def test_whether_one_model_beats_another(tiny, beaten):
    settings = {"stack": {"inner_folds": 3}, "logistic": {"inner_folds": 3, **tiny}}
    run = fitted_here(
        "pair", synthetic(effect=2, patients=240), tuple(settings), parameters=settings, folds=6
    )
    tests = comparisons([run])
    best = "stack" if tests["a"].iloc[0] == "Stack" else "logistic"
    assert findings.rivals(tests, best).startswith("It beats" if beaten else "There is no evidence")
    assert findings.study(tests).startswith("1 variant of 1 clearly" if beaten else "There is no evidence")


@pytest.mark.parametrize(("power", "words"), [(1, "at face value"), (6, "too high"), (0.2, "too low")])
def test_whether_confidence_can_be_trusted(power, words):
    run = fitted_here("hard", synthetic(effect=1, patients=400))
    calls = performance.predictions(run)
    bent = calls.filter(like="p:") ** power
    calls = calls.assign(**bent.div(bent.sum(axis=1), axis=0))
    assert words in findings.trust("logistic", calls, reliability.deferral_curve(run, "logistic"))


@pytest.mark.parametrize(("gain", "words"), [(0.3, "Staging wins"), (0.01, "may be chance"), (0, "level")])
def test_whether_staging_wins(run, gain, words):
    fixed, luck = np.array([0.6, 0.65, 0.6]), np.array([0.02, -0.02, 0]) * bool(gain)
    folds = pd.DataFrame(
        {"kind": ["staged"] * 3 + ["fixed"] * 3, "accuracy": np.r_[fixed + gain + luck, fixed]}
    )
    summary = costs.staging_summary(run, folds.assign(policy="a", budget=5, cost=4))
    assert words in assays.staging_verdict(summary.iloc[0])


@pytest.mark.parametrize(
    ("q", "words"), [(0.01, "markers that are low in this subtype"), (0.2, "none stands")]
)
def test_whether_a_pathway_stands(q, words):
    terms = pd.DataFrame({"q": [q], "cluster": 1, "direction": "low", "name": "Oestrogen", "markers": 9})
    assert words in molecules.pathways(terms)


def test_a_model_that_learnt_nothing_leads_with_no_markers(cohort):
    assert markers.steadiest_model(fitted_here("real", cohort)) == "logistic"
    assert not markers.steadiest_model(fitted_here("noise", synthetic(effect=0), cohort="noise"))
