"""A refit in a process of its own, so that a page can show its progress and stay alive."""

import subprocess
import sys
from pathlib import Path

from ..common.errors import InputError
from ..io.storage import read_json, write_json
from ..prediction.refit import FOLDS, Refit
from ..runs.folder import Run
from .control import detach
from .jobs import explain

_WORKERS: dict[Path, subprocess.Popen[bytes]] = {}


def refit_progress(refit: Refit) -> float:
    """The share of the refit that is done. It is started if it has not been, and a failure is raised once."""
    state, worker = refit.folder.with_suffix(".json"), _WORKERS.get(refit.folder)
    ended = worker is not None and worker.poll() is not None
    if refit.folder.exists():
        _WORKERS.pop(refit.folder, None)
        return 1.0
    with refit.run.held():
        if worker is None:
            write_json(state, {"model": refit.model, "features": refit.features, "done": 0, "error": ""})
            _WORKERS[refit.folder] = detach(refit.run, __name__.removeprefix("subtyper."), state.name)
        now = read_json(state)
    if ended:
        _WORKERS.pop(refit.folder, None)
        raise InputError(f"The model could not be refitted. {now['error'] or 'Its process was ended.'}")
    return now["done"] / (FOLDS + 1)


def main(run: Run, name: str) -> None:
    request = read_json(state := run.path / "refits" / name)

    def record(**changes: object) -> None:
        with run.held():
            write_json(state, request | changes)

    features = tuple((layer, tuple(names)) for layer, names in request["features"])
    try:
        Refit(run, request["model"], features).make(lambda done: record(done=done))
    except Exception as error:
        record(error=explain(error))


if __name__ == "__main__":
    main(Run.open(Path(sys.argv[1])), sys.argv[2])
