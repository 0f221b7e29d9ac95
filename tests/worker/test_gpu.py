"""What is done with a graphics card, on a faked `torch.cuda`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from threading import Barrier, current_thread
from unittest.mock import Mock

import joblib
import pandas as pd
import pytest
import torch

from core.cohort.store import save_cohort
from core.explain.ablation import ablation_scores
from core.explain.attribution import edge_scores, feature_scores
from core.models.adam import Adam
from core.models.device import Device, NoGpuError
from core.models.registry import estimator
from core.results.training import notes
from core.runs.create import create_run
from core.runs.folder import Fit
from core.runs.settings import RunSettings
from core.runs.status import failures, record, status
from core.worker import fitting, jobs, main
from tests.synthetic import quick

CARD = Device("cuda", "GPU (fake)", count=1)


@pytest.fixture
def broken_card(monkeypatch):
    """A card that is seen, and fails at any attempt to start CUDA."""
    too_old = RuntimeError("The NVIDIA driver on your system is too old")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    for name in "_lazy_init", "get_rng_state", "current_device", "empty_cache":
        monkeypatch.setattr(torch.cuda, name, Mock(side_effect=too_old))
    monkeypatch.setattr(torch.accelerator, "current_stream", Mock(side_effect=too_old))


def laid_out(cohort, *models):
    save_cohort(cohort, "small")
    parameters = {model: quick(model) for model in models}
    return create_run("trial", RunSettings(cohort="small", models=models, folds=2, parameters=parameters))


@pytest.mark.parametrize("model", ["gcoanet", "mogola", "cf"])
def test_a_fit_on_the_cpu_never_starts_cuda(cohort, broken_card, model):
    before = torch.get_rng_state()
    fitted = estimator(model)(device="cpu", **quick(model)).fit(cohort)
    assert (fitted.predict(cohort) == cohort.labels).mean() > 0.8
    assert torch.equal(torch.get_rng_state(), before)


def test_our_adam_steps_as_pytorchs_does():
    ours, theirs = (torch.nn.ParameterList([torch.ones(3), torch.ones(2)]) for _ in range(2))
    optimisers = Adam(list(ours), 0.1, 0.01), torch.optim.Adam(theirs, 0.1, weight_decay=0.01, fused=True)
    for step in range(5):
        for weights, optimiser in zip((ours, theirs), optimisers, strict=True):
            weights.zero_grad()
            (weights[step % 2] - step).square().sum().backward()
            optimiser.step()
    assert all(map(torch.equal, ours, theirs, strict=True))


@pytest.mark.parametrize(
    ("error", "moves"),
    [
        (torch.OutOfMemoryError("Tried to allocate 2 GiB"), True),
        (torch.AcceleratorError("busy or unavailable"), True),
        (RuntimeError("CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"), True),
        (NoGpuError("The card has no free memory"), True),
        (RuntimeError("shapes cannot be multiplied"), False),
    ],
)
def test_a_fit_moves_to_the_cpu_if_the_card_fails(cohort, broken_card, monkeypatch, error, moves):
    run, fit, real = laid_out(cohort, "cf"), Fit("cf", 1, 1), fitting.run_fit

    def fit_or_fail(run, fit, device):
        if device == "cuda":
            raise error
        real(run, fit, device)

    monkeypatch.setattr(fitting, "run_fit", fit_or_fail)
    record(run, "running", device=CARD.name)
    jobs.attempt(run, jobs.Job(fit), CARD)
    assert run.folder(fit).exists() == moves != bool(failures(run))
    assert ("1 fit of networks ran on the CPU, not the GPU." in notes(run)) == moves
    record(run, "finished", device="CPU")
    assert "GPU" not in " ".join(notes(run))


def test_each_job_gets_a_card_of_its_own(cohort):
    run = laid_out(cohort, "cf")
    with jobs.free_gpu(run, 2) as first, jobs.free_gpu(run, 2) as second:
        assert (first, second) == (0, 1)
    with jobs.free_gpu(run, 1, shares=2) as first, jobs.free_gpu(run, 1, shares=2) as second:
        assert (first, second) == (0, 0)


def test_with_one_card_the_other_fits_keep_every_core(cohort, monkeypatch):
    # No fit can begin until three are at it: one on the card and one on each core.
    run, together, places = laid_out(cohort, "cf", "logistic"), Barrier(3, timeout=60), {}

    def attempt(run, job, device):
        places.setdefault(job.fit.model, set()).add(current_thread().name)
        if job.fit != Fit("cf", 1, 2):
            together.wait()

    monkeypatch.setattr(main, "attempt", attempt)
    monkeypatch.setattr(main, "find_device", lambda choice: CARD)
    monkeypatch.setattr(main, "ProcessPoolExecutor", lambda count, **_: ThreadPoolExecutor(count))
    monkeypatch.setattr(joblib, "cpu_count", lambda **_: 2)
    threads = joblib.parallel_config("threading")
    monkeypatch.setattr(joblib, "parallel_config", lambda *_, **__: threads)
    main.work(run)
    assert [len(places["cf"]), len(places["logistic"]), status(run).workers] == [1, 2, 3]


@pytest.mark.slow
def test_the_cards_own_process_finishes_a_run(cohort, monkeypatch):
    # Where there is no real card, its process finds that out and falls back on the CPU.
    run = laid_out(cohort, "cf")
    monkeypatch.setattr(main, "find_device", lambda choice: CARD)
    main.work(run)
    assert all(run.folder(fit).exists() for fit in run.fits())


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
def test_a_real_card_fills_a_run_and_explains_as_the_cpu_does(cohort):
    run = laid_out(cohort, "gcoanet", "mogola")
    main.work(run)
    assert not failures(run)
    assert {run.fit_record(fit)["device"] for fit in run.fits()} == {"cuda"}
    for fit in Fit("gcoanet", 1, 1), Fit("mogola", 1, 1):
        model, test = run.load_model(fit, "cpu"), run.split(fit)[1]
        on_cpu = {"features": feature_scores(model, test), "ablation": ablation_scores(model, test)}
        if fit.model == "gcoanet":
            on_cpu["edges"] = edge_scores(model, test)
        for name, expected in on_cpu.items():
            pd.testing.assert_frame_equal(run.table(name, fit), expected, atol=2e-3, rtol=0.01)
