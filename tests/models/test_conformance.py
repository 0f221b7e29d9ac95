"""What every model in the registry has to do."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from core.cohort.cohort import Layer, make_cohort
from core.common.errors import InputError
from core.common.settings import settings_of
from core.evaluation.subsets import layer_subsets
from core.explain.ablation import ablation_scores
from core.models.base import Model
from core.models.differentiable import MessagePassing
from core.models.registry import MODELS, estimator, model_settings
from core.models.training import Network
from core.prediction.portable import from_file, to_bytes
from core.prediction.predictor import make_predictor
from core.prediction.scoring import predict
from tests.synthetic import PLANTED, quick, synthetic, tables


def build(name, **parameters):
    return estimator(name)(**{"device": "cpu", **quick(name), **parameters})


def accuracy(model, cohort):
    return np.mean(model.predict(cohort) == cohort.labels)


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name, cohort):
    return build(name).fit(cohort)


@pytest.fixture(scope="module")
def unseen():
    return synthetic(patients=45, seed=1)


def test_it_learns_planted_classes(model, unseen):
    probabilities = model.predict_proba(unseen)
    assert model.classes_.tolist() == ["A", "B", "C"]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(unseen)).all()
    assert accuracy(model, unseen) > 0.9


def test_a_clone_is_unfitted_and_learns_the_same(name, model, cohort, unseen):
    copy = clone(model)
    assert set(model_settings(name)) <= set(copy.get_params())
    with pytest.raises(NotFittedError):
        copy.predict(unseen)
    backwards = replace(
        cohort.take(cohort.ids[::-1]), layers=dict(sorted(cohort.layers.items(), reverse=True))
    )
    np.testing.assert_array_equal(copy.fit(backwards).predict_proba(unseen), model.predict_proba(unseen))


def test_it_is_the_same_after_saving(model, cohort, unseen, tmp_path):
    model.save(tmp_path)
    loaded = type(model).load(tmp_path, cohort, "cpu")
    for patients in unseen, unseen.without(["mrna"]):
        np.testing.assert_allclose(loaded.predict_proba(patients), model.predict_proba(patients), atol=1e-6)


def test_2_a_call_belongs_to_one_patient(model):
    layers, _ = tables(patients=20, seed=5, effect=1)
    layers["mirna"] = Layer("mirna", layers["mirna"].values.iloc[::2])
    batch = make_cohort(layers)
    expected = model.predict_proba(batch)
    alone = [model.predict_proba(batch.take([sample]))[0] for sample in batch.ids[:6]]
    np.testing.assert_allclose(alone, expected[:6], atol=1e-5)
    turned = {
        key: replace(layers[key], values=layers[key].values.iloc[::-1, ::-1]) for key in reversed(layers)
    }
    backwards = model.predict_proba(make_cohort(turned).take(batch.ids[::-1]))
    np.testing.assert_allclose(backwards[::-1], expected, atol=1e-5)


def test_it_can_be_explained_mapped_and_tuned(model, unseen):
    patients = unseen.take(unseen.ids[:18])
    losses = ablation_scores(model, patients).groupby("feature")["log_loss"].mean()
    assert losses.idxmax() in {name for names in PLANTED.values() for name in names}
    assert len(model.embed(model.inputs(patients))) == 18
    assert any(declared.tries for declared in settings_of(model).values())


def test_it_gives_the_same_calls_from_one_file(name, model, cohort, unseen, tmp_path):
    predictor = make_predictor(name, model, model.subset_logits(cohort), cohort)
    (tmp_path / "saved").write_bytes(to_bytes(predictor))
    patients = unseen.take(unseen.ids[:4])
    pd.testing.assert_frame_equal(
        predict(from_file(tmp_path / "saved"), patients).calls, predict(predictor, patients).calls, atol=1e-5
    )


def test_any_subset_of_layers_gives_a_call(model, unseen):
    for shown in layer_subsets(unseen.layers):
        assert accuracy(model, unseen.without(set(unseen.layers) - set(shown))) > 0.6


def test_stored_subset_logits_are_those_of_patients_who_lack_the_layer(model, unseen):
    masked = model.subset_logits(unseen)["methylation", "mirna"]
    np.testing.assert_allclose(masked, model.decision_function(unseen.without(["mrna"])), atol=1e-5)


def test_it_trains_on_ragged_data(name, unseen):
    layers, samples = tables()
    layers["mrna"].values.iloc[::7, 5] = np.nan
    layers["mrna"].values["PTEN"] = layers["mrna"].values["PTEN"].mask(np.arange(90) == 3)
    layers["mrna"].values["MET"] = 1.0
    layers["mirna"] = Layer("mirna", layers["mirna"].values.iloc[30:])
    layers["methylation"] = Layer("methylation", layers["methylation"].values.iloc[:50])
    layers["rare"] = Layer("other", pd.DataFrame({"x": [1.0]}, ["P000"]))
    samples.loc["P005", "label"] = None
    model = build(name).fit(make_cohort(layers, samples))
    assert accuracy(model, unseen) > 0.85
    assert "P005" not in model.training_ids_
    assert all(word in " ".join(model.notes_) for word in ("'MET'", "'rare'"))


def two_class_accuracy(name, training, test):
    layers, samples = tables(patients=training + test, classes=("no", "yes"))
    cohort = make_cohort({"protein": replace(layers["mrna"], kind="other")}, samples)
    return accuracy(build(name).fit(cohort.take(cohort.ids[:training])), cohort.take(cohort.ids[training:]))


def test_it_trains_on_two_classes_in_one_layer_of_any_kind(name):
    assert two_class_accuracy(name, training=120, test=200) >= 0.85


def test_it_learns_from_sixty_patients(name):
    # Among so few, a patient's nearest neighbour is often of the other class, and a GAT blends the two.
    least = 0.75 if name == "mosgat" else 0.85
    assert two_class_accuracy(name, training=60, test=30) > least


def test_what_it_cannot_use_is_refused_with_the_cause(name, model, cohort):
    layers, samples = tables()
    with pytest.raises(InputError, match="lacks features"):
        model.predict(make_cohort({"mrna": Layer("mrna", layers["mrna"].values.iloc[:, 5:])}))
    with pytest.raises(InputError, match="none of the layers"):
        model.predict(make_cohort({"protein": layers["mrna"]}))
    with pytest.raises(InputError, match="two or more classes"):
        build(name).fit(make_cohort(layers, samples.assign(label="A")))
    setting = next(iter(model_settings(name)))
    with pytest.raises(InputError, match=setting):
        build(name, **{setting: -1}).fit(cohort)


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
def test_a_gpu_learns_repeatably_and_its_model_runs_on_a_cpu(name, cohort, unseen, tmp_path):
    first, second = (build(name, device="cuda").fit(cohort) for _ in range(2))
    assert accuracy(first, unseen) > 0.9
    np.testing.assert_allclose(first.predict_proba(unseen), second.predict_proba(unseen), atol=0.02)
    first.save(tmp_path)
    on_cpu = type(first).load(tmp_path, cohort, "cpu")
    np.testing.assert_allclose(on_cpu.predict_proba(unseen), first.predict_proba(unseen), atol=1e-3)


def test_it_can_do_what_the_registry_says(name, model, unseen):
    declared, inputs = MODELS[name], model.inputs(unseen)
    assert declared.uses_gpu == isinstance(model, Network)
    assert declared.edges == isinstance(model, MessagePassing)
    assert declared.attention == (model.feature_attention(inputs) is not None)
    assert bool(declared.layer_weights) == (model.layer_weights(inputs) is not None)
    assert declared.fast_ablation == (type(model).ablated is not Model.ablated)
