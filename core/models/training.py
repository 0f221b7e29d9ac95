"""The one training loop, and the estimator base of the networks that use it."""

import copy
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Self

import pandas as pd
import torch
from torch import Tensor, nn

from ..cohort.cohort import Cohort
from ..common.errors import InputError
from .adam import Adam
from .base import Epoch, Report, Subset
from .device import find_device
from .differentiable import Differentiable
from .twins import twin_logits
from .validated import Validated


@dataclass(frozen=True)
class Schedule:
    """How one stage is optimised. Without a batch size every step sees every patient.

    A step adds up its gradient over passes of at most `patients_per_pass`. With no `patience`, every epoch is
    run and the last is kept.
    """

    stage: str
    epochs: int
    patience: int | None
    learning_rate: float
    weight_decay: float
    batch_size: int | None = None
    averaging: float = 0.0
    patients_per_pass: int | None = None

    @classmethod
    def of(cls, model: object, stage: str = "network", patients_per_pass: int | None = None) -> Self:
        """From the model's settings of the same names."""
        names = "epochs", "patience", "learning_rate", "weight_decay", "batch_size", "averaging"
        settings = {name: getattr(model, name) for name in names if hasattr(model, name)}
        if getattr(model, "inner_folds", 0):
            settings["patience"] = None
        return cls(stage, **settings, patients_per_pass=patients_per_pass)


def train[M: nn.Module](
    module: M,
    loss: Callable[[Tensor], Tensor],
    validation_loss: Callable[[M], Tensor] | None,
    *,
    patients: int,
    schedule: Schedule,
    report: Report,
) -> None:
    """Minimise `loss(rows)` with Adam, and leave the module at its best epoch by `validation_loss`.

    What is validated and kept is a copy of the module, whose weights are a moving average of its own.
    Without a validation loss, nothing is reported.
    """
    parameters = list(module.parameters())
    optimiser = Adam(parameters, schedule.learning_rate, schedule.weight_decay)
    averaged, device = copy.deepcopy(module).eval().requires_grad_(False), parameters[0].device
    averages = list(averaged.parameters())
    best_loss, best_epoch, best_state = math.inf, 0, None
    module.train()
    for epoch in range(1, schedule.epochs + 1):
        total = torch.zeros((), device=device)
        rows = torch.randperm(patients) if schedule.batch_size else torch.arange(patients)
        for batch in rows.to(device).tensor_split(math.ceil(patients / (schedule.batch_size or patients))):
            module.zero_grad()
            for part in batch.split(schedule.patients_per_pass or len(batch)):
                value = loss(part)
                (value * (len(part) / len(batch))).backward()
                total += value.detach() * len(part)
            optimiser.step()
            for average, weight in zip(averages, parameters, strict=True):
                torch.lerp(weight.detach(), average, schedule.averaging, out=average)
        if validation_loss is None:
            continue
        with torch.no_grad():
            validated = float(validation_loss(averaged))
        if schedule.patience and validated < best_loss:
            best_loss, best_epoch = validated, epoch
            best_state = {name: tensor.clone() for name, tensor in averaged.state_dict().items()}
        if not math.isfinite(validated):
            break
        report(Epoch(schedule.stage, epoch, float(total) / patients, validated))
        if schedule.patience and epoch - best_epoch >= schedule.patience:
            break
    if not schedule.patience and all(weight.isfinite().all() for weight in averages):
        best_state = averaged.state_dict()
    if best_state is None:
        raise InputError("Training diverged. Lower the learning rate.")
    module.eval().load_state_dict(best_state)


@contextmanager
def seeded(seed: int, *, on_gpu: bool) -> Iterator[None]:
    """Seed the generators in use, and put them back afterwards. To touch a card's is to start CUDA."""
    with torch.random.fork_rng(devices=[torch.cuda.current_device()] if on_gpu else []):
        torch.default_generator.manual_seed(seed)
        if on_gpu:
            torch.cuda.manual_seed(seed)
        yield


def drop_layers(present: Tensor, chance: float) -> Tensor:
    """Hide one of a patient's layers with this chance, unless it is her only one."""
    victim = nn.functional.one_hot(
        (torch.rand(present.shape, device=present.device) + present).argmax(1), present.shape[1]
    )
    chosen = (torch.rand(len(present), device=present.device) < chance) & (present.sum(1) > 1)
    return present & ~(victim.bool() & chosen[:, None])


def drop_values(values: Tensor, chance: float) -> Tensor:
    """Dropout. On a CPU this is several times faster than nn.Dropout, which would take most of a step."""
    return values * torch.rand_like(values).ge_(chance).div_(1 - chance) if chance else values


def class_weights(truth: Tensor, classes: int, power: float) -> Tensor:
    """Weights that fall with class size and average one over patients: 0 is none, 1 balances fully."""
    weights = torch.bincount(truth, minlength=classes).clamp(min=1).float() ** -power
    return weights / weights[truth].mean()


@dataclass(frozen=True, eq=False)
class Patients:
    """Labelled patients as tensors on the device."""

    values: tuple[Tensor, ...]
    context: tuple[Tensor, ...]
    truth: Tensor


@dataclass(kw_only=True, eq=False, repr=False)
class Network[N: nn.Module](Validated, Differentiable[N]):
    """Trained by gradient descent. The validation split chooses the epoch.

    With `inner_folds` there is no such split. The network learns from every patient for a set number of
    epochs, and its twins, which each leave out an inner fold, give the logits that calibrate it.
    """

    @abstractmethod
    def _train(self, training: Patients, validation: Patients | None, report: Report) -> None:
        """Optimise `network_`. Only a model that has `inner_folds` is ever given no validation patients."""

    def modules(self) -> dict[str, list[nn.Module]]:
        """The torch modules behind each of the method's own mechanisms. One that is not in use has none."""
        return {}

    @contextmanager
    def zeroing(self, name: str) -> Iterator[None]:
        """While this lasts, the output of one of `modules` is zero."""
        with ExitStack() as hooks:
            for module in self.modules()[name]:
                hooks.enter_context(module.register_forward_hook(lambda _, given, output: output * 0))
            yield

    def _fit(self, cohort: Cohort, report: Report) -> Mapping[Subset, pd.DataFrame]:
        if not (count := getattr(self, "inner_folds", 0)):
            training, validation = self._hold_out(cohort)
            self._learn(training, validation, report)
            return self.subset_logits(validation)

        def learn(model: Self, training: Cohort, held: Cohort | None) -> None:
            model._select(training)
            model._learn(training, held, report)

        return twin_logits(self, cohort, max(2, count), learn)

    def _learn(self, training: Cohort, validation: Cohort | None, report: Report) -> None:
        with seeded(self.seed, on_gpu=find_device(self.device).kind == "cuda"):
            self._build(training)
            self._train(
                self._patients(training), None if validation is None else self._patients(validation), report
            )
        self.network_.eval()

    def _patients(self, cohort: Cohort) -> Patients:
        return Patients(
            *self.tensors(self.scaler_.transform(cohort)), self._tensor(self._codes(cohort.labels))
        )
