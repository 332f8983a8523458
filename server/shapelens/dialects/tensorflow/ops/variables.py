"""Variables, as TF1's references and as resource handles, and the optimisers that update them."""

from __future__ import annotations

from contextlib import nullcontext

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.operation import Op, dims_from, joined
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.ops.indexing import UPDATES, check_scatter, gather
from shapelens.dialects.tensorflow.ops.sources import require_shape
from shapelens.graph.uses import Holder, Untrained
from shapelens.shapes.checks import require_dim, require_rank, same_shape
from shapelens.shapes.failure import OP, Failure, Side, bad_operand, operand
from shapelens.shapes.slicing import gather_nd
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.shapes.values import shape_of

_OPTIMISERS = """
    AdaMax Adadelta Adagrad AdagradDA AdagradV2 Adam AdamWithAmsgrad AddSign CenteredRMSProp Ftrl FtrlV2 GradientDescent
    KerasMomentum Momentum PowerSign ProximalAdagrad ProximalGradientDescent RMSProp
"""
_GRADIENTS = ("grad", "delta")
# The import of the other optimisers of resources takes the gradient for a handle, and so learns nothing of its shape.
_GRADIENT_SEEN_AT_IMPORT = ("ResourceApplyGradientDescent", "ResourceApplyProximalAdagrad")


def held(handle: Tensor) -> Tensor:
    """What a handle or a list holds."""
    return handle.inner[0] if handle.inner else UNKNOWN


def holding(*contents: Tensor) -> Tensor:
    return Tensor(None, (), inner=tuple([Tensor(x.dtype, x.shape) for x in contents]))


def content(op: Op, attribute: str = "dtype") -> Tensor:
    """What input 0 holds, which must have the type that an attribute gives."""
    x, dtype = held(op[0]), op.values.get(attribute)
    if x.dtype and dtype and x.dtype != dtype:
        message = f"{OP} needs {dtype}, as '{attribute}' says, but {operand(0)} holds {x.dtype}"
        raise Failure("type-mismatch", message, attribute=attribute, likely=[x])
    return x


@rule("VariableV2", "Variable")
def variable(op: Op) -> Tensor:
    op.note(Holder())
    # The first version could not tell a scalar from an unknown rank.
    return Tensor(None, op.declared(op.value("shape") or None if op.name == "Variable" else op.value("shape")))


@rule("VarHandleOp")
def handle(op: Op) -> Tensor:
    op.note(Holder())
    return holding(Tensor(op.value("dtype"), op.declared(op.value("shape"))))


@rule("ReadVariableOp")
def read(op: Op) -> Tensor:
    return content(op)


@rule("VariableShape")
def variable_shape(op: Op) -> Tensor:
    return shape_of(held(op[0]), None)


@rule("Assign", "AssignAdd", "AssignSub")
def assign(op: Op) -> Tensor:
    op.note(Untrained(1))
    return op[1].plain() if op.value("validate_shape") is False else same_shape([op[0], op[1]])


@rule("AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp")
def assign_resource(op: Op) -> Tensor:
    op.note(Untrained(1))
    return same_shape([content(op), op[1]])


@rule("ResourceGather")
def gather_resource(op: Op) -> Tensor:
    if op.integer("batch_dims") < 0:
        raise bad_operand("batch_dims", f"batch_dims of at least 0, but it is {op.value('batch_dims')}")
    return gather(op, content(op), op[1], op.integer("batch_dims"))


@rule("ResourceGatherNd")
def gather_nd_resource(op: Op) -> Tensor:
    return gather_nd(content(op), op[1])


def _state(op: Op, index: int) -> Tensor:
    return held(op[index]) if op.name.startswith("Resource") else op[index]


@rule(*(f"{family}Scatter{kind}" for family in ("", "Resource") for kind in (*UPDATES, "Mul", "Div")))
def scatter_rows(op: Op) -> Tensor:
    x = require_rank(_state(op, 0), min=1)
    if op[2].rank:
        require_shape(op, 2, joined(op[1].shape, dims_from(x, 1)).shape, f"a row for each index in {operand(1)}")
    return x.plain()


@rule(*(f"ResourceScatterNd{kind}" for kind in UPDATES))
def scatter_resource(op: Op) -> tuple[()]:
    check_scatter(op, held(op[0]).shape, 1, 2)
    return ()


_APPLY = [f"{a}{b}Apply{name}" for name in _OPTIMISERS.split() for a in ("", "Resource") for b in ("", "Sparse")]


@rule(*filter(opdefs.lookup, _APPLY))
def optimiser(op: Op) -> Tensor:
    """The variable, its slots and the gradient have one shape, and the rest are scalars.

    A sparse gradient has a row for each index instead.
    """
    args = op.definition.inputs
    names = [arg.name for arg in args]
    slots = [index for index, arg in enumerate(args) if arg.ref or arg.type == "resource"]
    gradient = next(index for index, name in enumerate(names) if name in _GRADIENTS)
    for index, name in enumerate(names):
        if index not in slots and name not in (*_GRADIENTS, "indices"):
            op.ranked(index, 0)
    states, step = [_state(op, index) for index in slots], op[gradient]
    unseen = op.name.startswith("Resource") and op.name not in _GRADIENT_SEEN_AT_IMPORT
    if "indices" in names:
        rows = names.index("indices")
        indices = op.ranked(rows, 1)
        with op.at_run() if unseen else nullcontext():
            require_rank(step, min=1, input=gradient)
            require_dim(indices, 0, step.dim(0), input=rows, other=Side(gradient, 0))
        step = joined((None,), dims_from(step, 1))
    if unseen:
        with op.at_run():
            same_shape([states[0], step], [0, gradient])
        step = UNKNOWN
    return same_shape([*states, step], [*slots, gradient])
