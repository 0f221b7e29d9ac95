"""What each piece that was written here in place of a library's buys, on one core."""

import warnings
from collections.abc import Callable, Iterator
from unittest.mock import patch

import numpy as np
import torch
from sklearn import metrics
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit
from threadpoolctl import threadpool_limits

from core.cohort.store import load_cohort
from core.evaluation.calls import Calls
from core.evaluation.metrics import score
from core.evaluation.splits import deal_folds
from core.models.gcoanet.model import GcoaNet
from core.models.logistic.model import PENALTIES
from core.models.logistic.path import fit_path
from core.models.preprocessing import Scaler

from .shared import median_seconds


def own_code() -> Iterator[dict[str, str]]:
    torch.set_num_threads(1)
    cohort = load_cohort("tcga-brca")
    values = np.hstack(Scaler.fit(cohort).transform(cohort).values)
    truth, folds = cohort.labels.factorize()[0], deal_folds(cohort.samples, 5, 0)
    calls = Calls(cohort.classes, np.random.default_rng(0).dirichlet(np.ones(5), 133), truth[:133])
    search = LogisticRegressionCV(
        alphas=PENALTIES, cv=PredefinedSplit(folds), scoring="neg_log_loss", tol=1e-3
    )

    def fit_network() -> None:
        GcoaNet(epochs=8, device="cpu").fit(cohort)

    def with_torchs_tanh() -> None:
        with patch("core.models.gcoanet.tanh._Tanh.apply", torch.tanh):
            fit_network()

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        yield _row("A fold's scores", "scikit-learn", lambda: score(calls), lambda: _their_scores(calls))
        yield _row(
            "Logistic regression's search",
            "`LogisticRegressionCV`",
            lambda: fit_path(values, truth, folds, PENALTIES),
            lambda: search.fit(values, truth),
        )
        yield _row("Eight epochs of GCOA-Net", "`torch.tanh`", fit_network, with_torchs_tanh)


def _row(work: str, library: str, ours: Callable[[], object], theirs: Callable[[], object]) -> dict[str, str]:
    own, other = median_seconds(3, ours), median_seconds(3, theirs)
    return {
        "Work": work,
        "Ours": f"{own:.2g} s",
        "With": library,
        "That": f"{other:.2g} s",
        "Ratio": f"{other / own:.1f}×",
    }


def _their_scores(calls: Calls) -> None:
    targets = np.eye(len(calls.classes))[calls.truth]
    for each in metrics.accuracy_score, metrics.balanced_accuracy_score, metrics.matthews_corrcoef:
        each(calls.truth, calls.predicted)
    for average in "macro", "weighted":
        metrics.f1_score(calls.truth, calls.predicted, average=average)
    for each in metrics.roc_auc_score, metrics.average_precision_score:
        each(targets, calls.probabilities, average="macro")
    for each in metrics.log_loss, metrics.brier_score_loss:
        each(calls.truth, calls.probabilities)
