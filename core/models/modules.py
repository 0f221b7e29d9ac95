"""Lists of torch modules that keep their type."""

from collections.abc import Iterable, Sequence
from typing import TypeVar, cast

from torch import nn

M = TypeVar("M", bound=nn.Module)


def module_list(modules: Iterable[M]) -> Sequence[M]:
    """An `nn.ModuleList`, whose items a type checker would otherwise see as bare modules."""
    return cast(Sequence[M], nn.ModuleList(modules))
