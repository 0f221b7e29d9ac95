"""The import report: what was read, changed and left out on a cohort's way in."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import pandas as pd

from ..common.wording import counted, listing

Step = Literal["read", "transformed", "merged", "dropped", "unmatched", "kept"]


@dataclass(frozen=True)
class Note:
    """`subject` is a layer, the labels or the graph, and `names` lists everything that the note is about."""

    step: Step
    subject: str
    text: str
    names: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        return f"{self.text}: {listing(self.names)}." if self.names else f"{self.text}."

    def __str__(self) -> str:
        return f"{self.step.capitalize()} ({self.subject}): {self.sentence}"


@dataclass(frozen=True)
class Stage:
    """The size of a layer's part of the graph at one point of its assembly."""

    layer: str
    stage: str
    nodes: int
    edges: int | None = None


@dataclass
class Report:
    """The notes of one import, and its layers' sizes after each step."""

    notes: list[Note] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)

    def add(self, step: Step, subject: str, text: str, names: Iterable[str] = ()) -> None:
        self.notes.append(Note(step, subject, text, tuple(names)))

    def count(self, step: Step, subject: str, text: str, names: Iterable[str]) -> None:
        """Add a note that starts with the number of names, unless there are none."""
        if names := names.tolist() if isinstance(names, pd.Index | pd.Series) else list(names):
            self.add(step, subject, counted(len(names), text), names)

    def stage(self, layer: str, stage: str, nodes: int, edges: int | None = None) -> None:
        """Record a layer's size after a step."""
        self.stages.append(Stage(layer, stage, int(nodes), edges))

    def copy(self) -> Self:
        return replace(self, notes=list(self.notes), stages=list(self.stages))

    def table(self) -> pd.DataFrame:
        """Rows of `step, subject, note`, each naming a few of its samples or features."""
        rows = [(note.step, note.subject, note.sentence) for note in self.notes]
        return pd.DataFrame(rows, columns=["step", "subject", "note"])

    def names_table(self) -> pd.DataFrame:
        """A row of `step, subject, note, name` for every sample and feature that a note is about."""
        rows = [(note.step, note.subject, note.text, name) for note in self.notes for name in note.names]
        return pd.DataFrame(rows, columns=["step", "subject", "note", "name"])

    def stage_table(self) -> pd.DataFrame:
        table = pd.DataFrame(map(vars, self.stages), columns=["layer", "stage", "nodes", "edges"])
        order = pd.factorize(table["layer"])[0].argsort(kind="stable")
        return table.astype({"edges": "Int64"}).iloc[order].reset_index(drop=True)

    def to_json(self) -> dict[str, Any]:
        return {"notes": list(map(vars, self.notes)), "stages": list(map(vars, self.stages))}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        notes = [Note(**{**note, "names": tuple(note["names"])}) for note in stored["notes"]]
        return cls(notes, [Stage(**stage) for stage in stored["stages"]])
