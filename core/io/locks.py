"""The locks by which the processes that share a workspace take turns. A thread may take one again."""

from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock

from .storage import workspace

# In the order in which they may be taken, one inside another:
# - queue: a worker's, for as long as it trains, so that runs train one at a time.
# - downloads: for as long as a file is fetched.
# - names: while a run or cohort is stored, named, restored or removed.
# - folders: for a moment, while a run's small files are read or changed, or its folder is moved.
Purpose = Literal["queue", "downloads", "names", "folders"]


def lock(purpose: Purpose, home: Path | None = None) -> BaseFileLock:
    """`home` is the workspace, if it is not the user's."""
    return FileLock((home or workspace()) / f".{purpose}.lock", is_singleton=True, poll_interval=0.01)
