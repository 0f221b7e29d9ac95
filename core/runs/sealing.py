"""Encryption with a key that comes from a cohort's content.

A fit's feature means and weights, taken over enough folds, can be solved for each patient's measurements.
So a run that travels without its cohort must be unreadable to anyone who lacks that cohort.
"""

from typing import IO

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag

from ..cohort.cohort import Cohort
from ..cohort.store import secret_of

_PURPOSE = b"subtyper packed run"
_BLOCK_BYTES = 2**20


def seal(source: IO[bytes], target: IO[bytes], cohort: Cohort) -> None:
    """Copy the source to the target, encrypted to the cohort."""
    _pipe(source, target, Cobblestone256Encryptor(secret_of(cohort), _PURPOSE))


def unseal(source: IO[bytes], target: IO[bytes], cohort: Cohort) -> bool:
    """Whether it opened: it does not with another cohort, or if a byte of it has changed."""
    try:
        _pipe(source, target, Cobblestone256Decryptor(secret_of(cohort), _PURPOSE))
    except InvalidTag:
        return False
    return True


def _pipe(
    source: IO[bytes], target: IO[bytes], cipher: Cobblestone256Encryptor | Cobblestone256Decryptor
) -> None:
    while block := source.read(_BLOCK_BYTES):
        target.write(cipher.update(block))
    target.write(cipher.finalize())
