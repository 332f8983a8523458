"""Operators that fold, scan or rank the elements along axes."""

from __future__ import annotations

from shapelens.dialects.tensorflow.facts import PRODUCER
from shapelens.dialects.tensorflow.operation import SCALAR, Op, dims_from, joined, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.shapes import picking, values
from shapelens.shapes.checks import normalise_axis, require_dim, require_rank
from shapelens.shapes.compare import unequal_shapes
from shapelens.shapes.dtypes import is_integer
from shapelens.shapes.failure import OP, Failure, Operand, Side, operand
from shapelens.shapes.reduce import reduce, reduce_unknown
from shapelens.shapes.tensor import Shape, Tensor, show_shape

_FOLDS = {"Sum": "add", "Prod": "mul", "Min": "min", "Max": "max", "All": "and", "Any": "or"}
_AXES_OF_ANY_RANK = 20  # the last graph version that takes a matrix of axes
_KINDS = ("Sum", "Prod", "Min", "Max")


@rule(*_FOLDS, "Mean", "EuclideanNorm", "ReduceJoin")
def reduction(op: Op) -> Tensor:
    x, axes = op[0], op[1]
    op.number(1, "axis")
    chosen = values.ints(axes)
    if (axes.rank or 0) > 1 and op.context.fact(PRODUCER, 0) > _AXES_OF_ANY_RANK:
        require_rank(axes, max=1, input=1)
    if chosen is None:
        return reduce_unknown(x, 1 if axes.size == 1 else None, op.flag("keep_dims"))
    return reduce(x, chosen, op.flag("keep_dims"), op=_FOLDS.get(op.name), source=1)


@rule("ArgMax", "ArgMin")
def position_of_extreme(op: Op) -> Tensor:
    x = op[0]
    axis = op.scalar(1, "axis")
    if x.rank is not None and x.rank < 2:
        with op.at_run():
            reduce(x, [axis] if isinstance(axis, int) else None, source=1)
        return SCALAR
    return (reduce(x, [axis], source=1) if isinstance(axis, int) else reduce_unknown(x, 1, False)).with_dtype(None)


@rule("Cumsum", "Cumprod", "CumulativeLogsumexp")
def scan(op: Op) -> Tensor:
    x = op[0]
    with op.at_run():
        if isinstance(axis := op.scalar(1), int):
            normalise_axis(axis, x.rank, source=1)
    return x.plain()


@rule("TopK", "TopKV2")
def top_k(op: Op) -> list[Tensor]:
    source: Operand = 1 if op.name == "TopKV2" else "k"
    k = op.scalar(1) if source == 1 else op.integer("k")
    with op.marking(0):
        return [picking.top_k(op[0], k, source).with_dtype(None)] * 2


def after_prefix(op: Op, index: int, prefix: int) -> Shape | None:
    """The dims of one input that follow those of another, with which it must begin."""
    x, lead = op[index], op[prefix].shape
    if x.shape is None or lead is None:
        return None
    if unequal_shapes(x.shape[: len(lead)], lead):
        needed = f"a shape that begins with the {show_shape(lead)} of {operand(prefix)}"
        message = f"{OP} needs {needed}, but {operand(index)} is {show_shape(x.shape)}"
        raise Failure("shape-mismatch", message, input=index, sides=[Side(prefix), Side(index)])
    return x.shape[len(lead) :]


@rule(*(f"Segment{kind}" for kind in (*_KINDS, "Mean")))
def sorted_segments(op: Op) -> Tensor:
    x = op[0]
    require_rank(x, min=1)
    ids = op.ranked(1, 1)
    with op.at_run():
        require_dim(ids, 0, x.dim(0), input=1, other=Side(0, 0))
    return joined((None,), dims_from(x, 1))


@rule(*(name for kind in _KINDS for name in (f"UnsortedSegment{kind}", f"Segment{kind}V2")), "UnsortedSegmentJoin")
def counted_segments(op: Op) -> Tensor:
    return joined((op.scalar(2, least=0),), after_prefix(op, 0, 1))


@rule(*(f"SparseSegment{kind}{end}" for kind in ("Sum", "Mean", "SqrtN") for end in ("", "WithNumSegments", "Grad")))
def sparse_segments(op: Op) -> Tensor:
    x = op[0]
    require_rank(x, min=1)
    require_dim(op.ranked(2, 1), 0, op.ranked(1, 1).dim(0), input=2, other=Side(1, 0))
    return joined((op.scalar(3, least=0) if op.inputs[3:] else None,), dims_from(x, 1))


def _vector(elements: list[int]) -> Tensor:
    return values.with_value(shaped(len(elements)), elements)


@rule("Unique", "UniqueWithCounts")
def unique(op: Op) -> list[Tensor]:
    length, known = op.ranked(0, 1).dim(0), values.ints(op[0]) if is_integer(op[0].dtype) else None
    if known is not None:
        kept = list(dict.fromkeys(known))
        return [_vector(kept), _vector([*map(kept.index, known)]), _vector([*map(known.count, kept)])]
    found = shaped(op.context.symbol(0, 0, hidden=True))
    return [found, shaped(length), found]


@rule("ListDiff")
def difference(op: Op) -> list[Tensor]:
    """Gradients and tensordot find the axes that remain with it, so values flow through."""
    whole, removed = values.ints(op.ranked(0, 1)), values.ints(op.ranked(1, 1))
    if whole is None or removed is None or not is_integer(op[0].dtype):
        return [shaped(None)] * 2
    places = [place for place, element in enumerate(whole) if element not in removed]
    return [_vector([whole[place] for place in places]), _vector(places)]


@rule("Where")
def where(op: Op) -> Tensor:
    return shaped(op.context.symbol(0, 0, hidden=True), op[0].rank)
