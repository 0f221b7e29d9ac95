"""Rename a run, or keep a note with it."""

from ..common.errors import InputError
from ..io.storage import check_name, read_manifest, write_json
from .folder import Run, RunFolder, free_name

LONGEST_COMMENT = 10_000


def rename(run: Run, name: str) -> Run:
    if (name := check_name(name, "run")) == run.name:
        return run
    with free_name(name):
        amend(run, name=name)
    return Run.open(run.path)


def annotate(run: Run, comment: str, *, in_place_of: str | None = None) -> Run:
    """Keep a note with the run. If the stored note is no longer the one that was edited, both are kept."""
    if len(comment) > LONGEST_COMMENT:
        raise InputError(f"A note may have {LONGEST_COMMENT:,} characters, and this has {len(comment):,}.")
    with run.held():
        stored, comment = Run.open(run.path).comment, comment.strip()
        if in_place_of not in (None, stored) and stored not in comment:
            comment = f"{stored}\n\n{comment}".strip()
        amend(run, comment=comment)
    return Run.open(run.path)


def amend(run: RunFolder, **changes: str) -> None:
    """Change these entries of run.json, and leave the others as they now are."""
    with run.held():
        write_json(run.path / "run.json", read_manifest(run.path / "run.json") | changes)
