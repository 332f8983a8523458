"""TF1's conditionals and loops. Values stop here, since a branch may be dead."""

from __future__ import annotations

from functools import reduce

from shapelens.dialects.tensorflow.operation import SCALAR, Op
from shapelens.dialects.tensorflow.ops import rules
from shapelens.shapes.compare import relax
from shapelens.shapes.tensor import Tensor


@rules("Switch", "RefSwitch")
def switch(op: Op, x: Tensor, predicate: Tensor) -> list[Tensor]:
    op.ranked(1, 0)
    return [x.plain()] * 2


@rules("Merge", "RefMerge")
def merge(op: Op, *inputs: Tensor) -> list[Tensor]:
    return [reduce(relax, inputs).plain(), SCALAR]


@rules("RefSelect")
def select(op: Op, index: Tensor, *inputs: Tensor) -> Tensor:
    op.ranked(0, 0)
    return reduce(relax, inputs).plain()


@rules("Enter", "RefEnter")
def enter(op: Op, x: Tensor) -> Tensor:
    """A loop may change the shape of anything but a constant."""
    return x.plain() if op["is_constant"] else Tensor(inner=x.inner)


@rules("Exit", "RefExit", "NextIteration", "RefNextIteration", "RefIdentity")
def pass_on(op: Op, x: Tensor) -> Tensor:
    return x.plain()
