"""Studies: runs whose models are variants of one another, each to be compared with its original."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..common.errors import InputError
from ..common.wording import listing
from ..evaluation.subsets import layer_subsets
from ..kinds.clinical import CLINICAL
from ..kinds.methylation import CPG_GENE
from ..kinds.mirna import MIRNA_GENE
from ..models.mogola.settings import GRAPH_LAYERS
from ..models.registry import MAIN_MODELS, VARIANT, base_model
from .settings import RunSettings


@dataclass(frozen=True)
class Variant:
    """What differs from the original: its settings, the layers that it sees, or shuffled training labels."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    layers: tuple[str, ...] = ()
    shuffled: bool = False


@dataclass(frozen=True)
class Study:
    """`variants(model, layers)` names the variants. Only a study that is `open` takes other models."""

    title: str
    summary: str
    models: tuple[str, ...]
    variants: Callable[[str, Sequence[str]], Mapping[str, Variant]]
    open: bool = False
    needs: str = "a cohort with two or more layers"


def _changes(title: str, summary: str, **models: Mapping[str, Mapping[str, Any]]) -> Study:
    variants = {
        model: {name: Variant(values) for name, values in named.items()} for model, named in models.items()
    }
    return Study(title, summary, tuple(models), lambda model, layers: variants[model])


def _clinic_and_omics(model: str, layers: Sequence[str]) -> dict[str, Variant]:
    omics = tuple(name for name in layers if name != CLINICAL.name)
    if not 0 < len(omics) < len(layers):
        return {}
    return {"clinical alone": Variant(layers=(CLINICAL.name,)), "omics alone": Variant(layers=omics)}


# The value that undoes each of our departures from a paper.
AS_PRINTED: dict[str, dict[str, Any]] = {
    "gcoanet": {
        "support": False,
        "bias": False,
        "node_identity": False,
        "scaled_readout": False,
        "marker_prior": 0,
        "activation": "relu",
        "input_dropout": 0,
        "averaging": 0,
        "class_balance": 0,
        "weight_decay": 0.0001,
        "layer_masking": 0,
    },
    "mogola": {
        "own_weight": 0,
        "activation": "relu",
        "identity_start": False,
        "marker_prior": 0,
        "noisy_views": 0,
        "layer_masking": 0,
        "input_dropout": 0,
        "averaging": 0,
    },
}
# Each paper's whole form. Neither learns much in our short schedules, so a validation split ends long ones.
PRINTED = {
    "gcoanet": AS_PRINTED["gcoanet"] | {"inner_folds": 0},
    "mogola": AS_PRINTED["mogola"]
    | {"inner_folds": 0, "epochs": 1000, "patience": 200, "dropout": 0.5, "class_balance": 0.5}
    | {"learning_rate": 0.001, "fusion_rate": 0.001, "weight_decay": 0, "fusion_decay": 0},
}
_WEIGHTS = (0.01, 0.1, 1.0, 10.0, 100.0)

STUDIES = {
    "mogola-modules": _changes(
        "MOGOLA's modules",
        "Take out the graph, the gate or the attention, put something else in its place, or add paths round "
        "them.",
        mogola={
            "no graph": {"graph_layers": "linear"},
            "no gate": {"gate": False},
            "no omics attention": {"fusion": "none"},
            "self-attention": {"fusion": "self-attention"},
            "VCDN": {"fusion": "vcdn"},
            "with bypasses": {"skip": True, "attention_residual": True},
        },
    ),
    "mogola-graphs": _changes(
        "MOGOLA's graph layers",
        "Other orders and depths of GCN and GAT.",
        mogola={order.upper(): {"graph_layers": order} for order in GRAPH_LAYERS[1:-1]},
    ),
    "mogola-losses": _changes(
        "MOGOLA's loss weights",
        "The paper's grid of λ₁ and λ₂.",
        mogola={
            f"λ₁ {one:g}, λ₂ {two:g}": {"confidence_weight": one, "fusion_weight": two}
            for one in _WEIGHTS
            for two in _WEIGHTS
            if not one == two == 1
        },
    ),
    "gcoanet-graph": _changes(
        "GCOA-Net's graph",
        "Take out the penalty, the messages or a relation, or rewire the edges at random.",
        gcoanet={
            "no graph penalty": {"graph_penalty": 0},
            "no message passing": {"depth": 0, "graph_penalty": 0},
            "no miRNA edges": {"edges": CPG_GENE},
            "no CpG edges": {"edges": MIRNA_GENE},
            "rewired": {"edges": "rewired"},
        },
    ),
    "masking": _changes(
        "Training-time masking",
        "Whether hiding layers in training helps when a layer is missing later.",
        gcoanet={"no masking": {"layer_masking": 0}},
        mogola={"no masking": {"layer_masking": 0}},
    ),
    "as-printed": _changes(
        "As printed",
        "Each paper's model in its printed form, against our repaired one.",
        gcoanet={"as printed": PRINTED["gcoanet"]},
        mogola={"as printed": PRINTED["mogola"]},
    ),
    "departures": _changes(
        "Our repairs, one by one",
        "Undo each departure from the papers by itself.",
        **{
            model: {f"{name}={str(value).lower()}": {name: value} for name, value in values.items()}
            for model, values in AS_PRINTED.items()
        },
    ),
    "layers": Study(
        "Combinations of layers",
        "Train on each combination of layers, to see what every assay adds.",
        ("stack",),
        lambda model, layers: {
            " + ".join(subset): Variant(layers=subset) for subset in layer_subsets(layers)[1:]
        },
        open=True,
    ),
    "clinical": Study(
        "Beyond the clinic",
        "Clinical columns alone, omics alone and both, to see whether either adds to the other.",
        ("stack",),
        _clinic_and_omics,
        open=True,
        needs="clinical columns beside another layer. Name them with --clinical",
    ),
    "shuffled": Study(
        "Shuffled labels",
        "A negative control: trained on shuffled labels, every model should fall to chance.",
        MAIN_MODELS,
        lambda model, layers: {"shuffled labels": Variant(shuffled=True)},
        open=True,
    ),
}


def find_study(name: str) -> Study:
    if name not in STUDIES:
        raise InputError(f"There is no study '{name}'. The studies are {listing(STUDIES, len(STUDIES))}.")
    return STUDIES[name]


def study_of(settings: RunSettings, name: str) -> RunSettings:
    """A study on a run's cohort, folds and settings. An open one takes the run's models too."""
    study, settings = find_study(name), settings.originals()
    return replace(settings, study=name, models=settings.models if study.open else study.models)


def with_variants(settings: RunSettings, layers: Sequence[str]) -> tuple[RunSettings, dict[str, Variant]]:
    """The settings with each model followed by its variants, which start from its parameters."""
    study = find_study(settings.study)
    originals = dict.fromkeys(map(base_model, settings.models) if study.open else study.models)
    parameters, variants = {}, {}
    for model in originals:
        parameters[model] = dict(settings.parameters.get(model, {}))
        for name, variant in study.variants(model, layers).items():
            variants[key := model + VARIANT + name] = variant
            parameters[key] = parameters[model] | dict(variant.settings)
    if not variants:
        raise InputError(f"This study needs {study.needs}.")
    return replace(settings, models=tuple(parameters), parameters=parameters), variants
