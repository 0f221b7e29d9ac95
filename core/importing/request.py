"""What to import. Whatever is left at `auto` or blank is worked out from the files."""

import csv
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..common.errors import InputError
from ..common.settings import as_tuple, check_settings, setting
from ..common.wording import listing
from ..io.storage import check_name
from ..kinds import KINDS
from ..knowledge.promoters import ANNOTATIONS
from ..knowledge.targets import SHIPPED

AUTO = "auto"
SAMPLES_IN_ROWS, FEATURES_IN_ROWS = "samples-in-rows", "features-in-rows"
SCALES = (
    *("counts", "linear", "log", "ln", "log10", "controls"),
    *("beta", "percent", "m-values", "z-scores", "as-is"),
)
ASK = "ask"
# As the patient column: every sample is a patient of its own.
NONE = "none"


@dataclass(frozen=True)
class LayerRequest:
    """`files` is one table, or the files, folders or archives that make one up.

    With `alone`, the file of a single sample is enough.
    """

    name: str
    files: tuple[Path, ...]
    alone: bool = False
    kind: str = setting(AUTO, "What was measured.", choices=(AUTO, *KINDS))
    scale: str = setting(
        AUTO,
        "What the numbers in the file are. Log is to base 2, and controls are NanoString's raw counts.",
        choices=(AUTO, *SCALES),
    )
    orientation: str = setting(
        AUTO, "What a row of the file is.", choices=(AUTO, FEATURES_IN_ROWS, SAMPLES_IN_ROWS)
    )
    decimal: str = setting(AUTO, "The decimal mark.", choices=(AUTO, "point", "comma"))
    blanks: str = setting(AUTO, "What an empty cell means.", choices=(AUTO, "missing", "zero"))
    part: str = setting("", "The sheet of a workbook, the modality of an h5mu file, or the object of R's.")
    id_column: str = setting("", "The column that names each row.")
    annotations: str = setting("", "Columns or rows that are not measurements, separated by commas.")
    measurements: str = setting(
        "", "Columns or rows that were set apart but are measurements, separated by commas."
    )
    quantity: str = setting("", "Where a sample has several columns, the one to take, such as iBAQ or TPM.")
    zeros: str = setting(AUTO, "What a zero means.", choices=(AUTO, "missing", "measured"))
    numbered: str = setting(
        AUTO, "What features are that have numbers for names.", choices=(AUTO, "entrez", "probes")
    )
    odd_samples: str = setting(
        ASK,
        "What to do with a few samples that are on another scale than the rest.",
        choices=(ASK, "convert", "drop", "keep"),
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "files", tuple(map(Path, as_tuple(self.files))))


def names_in(text: str) -> dict[str, str]:
    """The names of a setting that lists them, by their lower case. One that holds a comma is in quotes."""
    names = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return {name.strip().casefold(): name.strip() for name in names if name.strip()}


def names_text(names: Iterable[str]) -> str:
    """The reverse of `names_in`."""
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)


@dataclass(frozen=True)
class ImportRequest:
    """`labels` are sheets of samples or patients, which are joined. `rename` maps a class to its new name,
    and merges those given the same one. `edges` are the user's own lists of regulators and genes.
    """

    layers: tuple[LayerRequest, ...]
    labels: tuple[Path, ...]
    rename: Mapping[str, str] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    edges: tuple[Path, ...] = ()
    targets: tuple[str, ...] = SHIPPED
    label_column: str = setting("", "The column that holds the classes.")
    batch_column: str = setting("", "The column that holds the site or batch.")
    patient_column: str = setting("", "The column that tells which samples come from one patient, or 'none'.")
    time_column: str = setting("", "The column that holds the survival time.")
    event_column: str = setting("", "The column that tells whether that time ended in the event.")
    labels_part: str = setting("", "The sheet of a workbook, or the object of R's, that holds the labels.")
    keep_normals: bool = setting(False, "Keep TCGA's normal tissue, as samples of their own.")
    cluster: str = setting(
        AUTO,
        "Merge nearby methylation probes. Auto spares a sparse panel.",
        choices=(AUTO, "always", "never"),
    )
    promoters: str = setting(ANNOTATIONS[0], "Whose transcript starts define promoters.", choices=ANNOTATIONS)
    sample_column: str = setting("", "The column of the labels that holds the samples' ids.")
    clinical: str = setting("", "Columns of the labels that make a layer of their own, separated by commas.")
    label_like: str = setting(
        ASK, "What to do with a feature that all but equals the label.", choices=(ASK, "drop", "keep")
    )

    def __post_init__(self) -> None:
        for name, kind in ("labels", Path), ("edges", Path), ("drop", str), ("targets", str):
            object.__setattr__(self, name, tuple(map(kind, as_tuple(getattr(self, name)))))

    def role_columns(self) -> list[str]:
        """The columns of the labels that were named for some role."""
        named = self.label_column, self.batch_column, self.patient_column, self.time_column, self.event_column
        return [name for name in named if name]

    def check(self) -> None:
        names = [check_name(layer.name, "layer") for layer in self.layers]
        if not names or not self.labels:
            raise InputError("A cohort needs at least one file of measurements, and a file of labels.")
        if repeated := {name for name in names if names.count(name) > 1}:
            raise InputError(f"Two layers are named {listing(repeated)}. Give each its own name.")
        if bool(self.time_column) != bool(self.event_column):
            raise InputError("Survival needs both a column of times and a column of events.")
        for part in (self, *self.layers):
            check_settings(part)
