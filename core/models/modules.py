"""Lists of torch modules that keep their type."""

from collections.abc import Iterable, Sequence
from typing import cast

from torch import nn


def module_list[M: nn.Module](modules: Iterable[M]) -> Sequence[M]:
    """An `nn.ModuleList`, whose items a type checker would otherwise see as bare modules."""
    return cast(Sequence[M], nn.ModuleList(modules))
