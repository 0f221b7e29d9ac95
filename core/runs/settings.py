"""What a run is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from ..cohort.example import EXAMPLE
from ..common.errors import InputError
from ..common.settings import check_settings, setting, settle_lists
from ..common.wording import listing
from ..models.device import DeviceChoice
from ..models.registry import MAIN_MODELS, base_model, entry, model_settings


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """`parameters` maps a model to values of its settings; the stored run lists them all.

    With `holdout`, a column of the cohort's samples, each of its values is a test fold in turn, or just
    the `sites`. `layers`, `genes` and `without_genes` restrict what is learnt from, and the `clinical`
    columns of the samples are a further layer. `study` is a key of `STUDIES`.
    """

    cohort: str = EXAMPLE
    models: tuple[str, ...] = MAIN_MODELS
    parameters: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    holdout: str | None = None
    sites: tuple[str, ...] = ()
    layers: tuple[str, ...] = ()
    genes: tuple[str, ...] = ()
    without_genes: tuple[str, ...] = ()
    clinical: tuple[str, ...] = ()
    study: str = ""
    protocol: str = setting(
        "k-fold",
        "Cross-validation, random splits into training and test patients, or the cohort's published split.",
        choices=("k-fold", "splits", "published"),
    )
    folds: int = setting(
        5, "Parts that the cohort is cut into. Each is tested by models trained on the rest.", (2, 50)
    )
    repeats: int = setting(1, "Times that the cohort is cut afresh. More repeats steady the scores.", (1, 50))
    seed: int = setting(
        0, "Fixes the folds and the starting weights, so that a run can be repeated.", (0, 2**31 - 1)
    )
    test_share: float = setting(0.3, "Share of the patients that a random split tests.", (0.05, 0.9))
    tune: int = setting(
        0,
        "Settings to try inside each training fold. Each costs about two more fits; 0 keeps those given.",
        (0, 500),
    )
    only_sites: bool = setting(False, "Train on the chosen sites alone, as GCOA-Net's paper does.")
    smallest_holdout: int = setting(
        20, "Fewest samples that a held-out value needs. Rarer ones are only trained on.", (1, 1_000_000)
    )
    shuffle_labels: bool = setting(
        False, "A negative control: with shuffled labels every model should score at chance."
    )
    keep_batch: bool = setting(
        False,
        "Leave each batch's shift in the data. Otherwise it is removed, as each training fold estimates it.",
        former=lambda stored: True,
    )
    keep_label_like: bool = setting(
        False, "Use the clinical columns even if they seem to record an outcome or restate the label."
    )
    scheduler: str = setting("", "The address of a Dask cluster to train on. The cohort is sent to it.")
    device: DeviceChoice = setting(
        "auto", "Where to train: auto takes a CUDA GPU if there is one.", choices=get_args(DeviceChoice)
    )  # type: ignore[assignment]

    def __post_init__(self) -> None:
        settle_lists(self)

    def describe(self) -> str:
        """The cohort, the protocol and whatever differs from the defaults, in a line."""
        protocols = {
            "splits": f"{1 - self.test_share:.0%}/{self.test_share:.0%} split",
            "published": "published split",
        }
        protocol = protocols.get(self.protocol, f"{self.folds} folds")
        if self.holdout is not None:
            protocol = (
                f"{self.holdout} {'/'.join(self.sites)} held out"
                if self.sites
                else f"each {self.holdout} held out"
            )
        parts = [
            self.cohort,
            protocol + (f" × {self.repeats} repeats" if self.repeats > 1 else ""),
            f"seed {self.seed}",
        ]
        extras = {
            "shuffled labels": self.shuffle_labels,
            "no batch correction": self.keep_batch,
            "trained on those sites alone": self.only_sites,
            f"only {' + '.join(self.layers)}": self.layers,
            f"a list of {len(self.genes)} genes": self.genes,
            f"without {len(self.without_genes)} genes": self.without_genes,
            f"with {', '.join(self.clinical)}": self.clinical,
            f"{self.tune} tuning trials": self.tune,
            f"study {self.study}": self.study,
        }
        parts += [text for text, applies in extras.items() if applies]
        for model, values in self.originals().parameters.items():
            defaults = {name: declared.default for name, declared in model_settings(model).items()}
            parts += [
                f"{model}.{name}={value}" for name, value in values.items() if value != defaults.get(name)
            ]
        return ", ".join(parts)

    def originals(self) -> RunSettings:
        """Without a study's variants: what to start from when the run is repeated."""
        models = tuple(model for model in self.models if model == base_model(model))
        return replace(
            self, models=models, parameters={m: v for m, v in self.parameters.items() if m in models}
        )

    def check(self) -> None:
        """Refuse what could not run, before anything is written."""
        check_settings(self)
        if not self.models:
            raise InputError("Choose at least one model.")
        if self.holdout is not None and self.repeats > 1:
            raise InputError(
                "Folds held out by a column are the same every time, so they cannot be repeated."
            )
        if self.holdout is not None and self.protocol != "k-fold":
            raise InputError(
                f"Holding out by a column takes the place of the protocol '{self.protocol}'. Choose one."
            )
        if (self.sites and self.holdout is None) or (self.only_sites and not self.sites):
            raise InputError(
                "Sites are values of the column to hold out by. Give both the column and the sites."
            )
        for model in self.models:
            entry(model)
        for model, values in self.parameters.items():
            declared_by_model = model_settings(model)
            if model not in self.models:
                raise InputError(f"There are settings for '{model}', which is not among the run's models.")
            for name, value in values.items():
                if name not in declared_by_model:
                    known = listing(declared_by_model, len(declared_by_model))
                    raise InputError(
                        f"The model '{model}' has no setting '{name}'. Its settings are {known}."
                    )
                declared_by_model[name].check(f"{model}.{name}", value)
