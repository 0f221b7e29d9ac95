"""Delete a run, bring a run or cohort back from the bin, and empty the bin."""

from collections.abc import Sequence
from contextlib import suppress

from ..cohort.names import changing_names, cohorts_folder
from ..common.errors import DamageError, InputError
from ..common.wording import counted, listing
from ..io.bin import Binned, bin_run, list_bin, run_identity
from ..io.storage import remove_folder, unused_name
from .editing import amend
from .folder import RunFolder, cohort_users, runs_folder, taken_names
from .status import cancel, status


def delete_run(run: RunFolder) -> Binned:
    """Stop the run and move it to the bin. Its cohort stays."""
    cancel(run)
    with run.held():
        if status(run).active:
            raise InputError(f"The run '{run.name}' was resumed just now, so it was not deleted.")
        return bin_run(run.path)


def restore(item: Binned) -> str:
    """Bring it back, and return its name. If another has taken the name since, it gets a number."""
    if item.kind == "cohort":
        with changing_names() as names:
            _check_binned(item)
            others = [name for name, identity in names.items() if identity != item.cohort_id]
            names[name := unused_name(item.name, others)] = item.cohort_id
        item.path.unlink(missing_ok=True)
        return name
    with taken_names() as taken:
        _check_binned(item)
        name = unused_name(item.name, taken)
        run = RunFolder(item.path.rename(runs_folder() / item.path.name), name)
        if name != item.name:
            with suppress(DamageError):
                amend(run, name=name)
    return name


def empty_bin(items: Sequence[Binned] | None = None) -> None:
    """Remove these, or all that is in the bin, for good. A cohort's files go once nothing else uses them."""
    items = list_bin() if items is None else items
    with changing_names() as names:
        for item in items:
            if item.kind == "run":
                remove_folder(item.path)
            else:
                item.path.unlink(missing_ok=True)
        used = {*names.values(), *(item.cohort_id for item in list_bin())}
        used |= {run_identity(folder)[1] for folder in runs_folder().glob("[!.]*/")}
        unused = {item.cohort_id for item in items} - used
        for folder in list(cohorts_folder().glob("*/")):
            if folder.name in unused:
                remove_folder(folder)


def users_notice(identity: str) -> str:
    """What deleting or replacing this cohort means for its runs. It is blank if it has none."""
    users = cohort_users(identity)
    if not users:
        return ""
    return (
        f"{counted(len(users), 'run(s) [uses|use]')} this cohort: {listing(users)}. Runs keep working "
        "without its name, so its measurements stay on this machine until they are deleted too."
    )


def _check_binned(item: Binned) -> None:
    if not item.path.exists():
        raise InputError(f"The bin no longer holds {item}.")
