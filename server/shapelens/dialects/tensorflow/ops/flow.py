"""TF1's conditionals and loops. Values stop here, since a branch may be dead."""

from __future__ import annotations

from functools import reduce

from shapelens.dialects.tensorflow.operation import SCALAR, Op
from shapelens.dialects.tensorflow.ops import rule
from shapelens.shapes.compare import relax
from shapelens.shapes.tensor import Tensor


@rule("Switch", "RefSwitch")
def switch(op: Op) -> list[Tensor]:
    op.ranked(1, 0)
    return [op[0].plain()] * 2


@rule("Merge", "RefMerge")
def merge(op: Op) -> list[Tensor]:
    return [reduce(relax, op.inputs).plain(), SCALAR]


@rule("RefSelect")
def select(op: Op) -> Tensor:
    op.ranked(0, 0)
    return reduce(relax, op.inputs[1:]).plain()


@rule("Enter", "RefEnter")
def enter(op: Op) -> Tensor:
    """A loop may change the shape of anything but a constant."""
    return op[0].plain() if op.flag("is_constant") else Tensor(inner=op[0].inner)


@rule("Exit", "RefExit", "NextIteration", "RefNextIteration", "RefIdentity")
def pass_on(op: Op) -> Tensor:
    return op[0].plain()
