import shutil
import subprocess

import numpy as np
import pytest
import torch

from core.common.errors import InputError
from core.models.device import find_device
from core.models.registry import estimator
from core.models.training import Schedule, class_weights, drop_layers, train
from tests.synthetic import quick


def test_training_stops_early_and_keeps_the_best_epoch():
    module, epochs = torch.nn.Linear(1, 1, bias=False), []
    torch.nn.init.zeros_(module.weight)
    # Adam moves the weight by 0.1 an epoch, past the best value of 0.3.
    train(
        module,
        lambda rows: -module.weight.sum(),
        lambda averaged: (averaged.weight.sum() - 0.3).abs(),
        patients=1,
        schedule=Schedule("only", epochs=50, patience=4, learning_rate=0.1, weight_decay=0),
        report=epochs.append,
    )
    assert len(epochs) == 7
    assert module.weight.item() == pytest.approx(0.3)


def test_class_weights_fall_with_class_size():
    assert class_weights(torch.tensor([0, 0, 0, 1]), 2, power=1).tolist() == pytest.approx([2 / 3, 2])


def test_layer_masking_hides_one_layer_and_never_the_last():
    present = torch.tensor([[True, True, True], [True, False, True], [False, True, False]] * 20)
    masked = drop_layers(present, chance=1)
    assert masked.sum(dim=1).tolist() == [2, 1, 1] * 20
    assert not (masked & ~present).any()


def test_an_idle_nvidia_card_comes_with_the_cause_and_the_remedy(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert not find_device().advice
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: subprocess.CompletedProcess(a, 0, "NVIDIA T4\n"))
    device = find_device()
    assert device.kind == "cpu"
    assert all(words in device.advice for words in ("NVIDIA T4", "without CUDA", "pip install"))
    with pytest.raises(InputError, match="No CUDA GPU"):
        find_device("cuda")


def test_a_step_in_several_passes_equals_one_in_a_single_pass():
    values, learnt = torch.arange(10.0)[:, None], []
    for per_pass in None, 3:
        module = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.ones_(module.weight)
        train(
            module,
            lambda rows, module=module: (module(values[rows]) - 4).square().mean(),
            lambda averaged: averaged.weight.abs().sum(),
            patients=10,
            schedule=Schedule("all", 5, 5, 0.1, 0, patients_per_pass=per_pass),
            report=lambda epoch: learnt.append(epoch.training),
        )
    assert learnt[5:] == pytest.approx(learnt[:5])


@pytest.mark.parametrize("name", ["gcoanet", "mogola", "panel"])
def test_a_model_learns_the_same_without_its_twins(cohort, name):
    fits = [
        estimator(name)(device="cpu", **quick(name)).fit(cohort, calibrated=each) for each in (True, False)
    ]
    np.testing.assert_array_equal(*(model.decision_function(cohort) for model in fits))
    assert [len(next(iter(model.held_out_.values()))) for model in fits] == [len(cohort), 0]
