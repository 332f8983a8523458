"""Operators that fold, scan or rank the elements along axes."""

from __future__ import annotations

from shapelens.dialects.tensorflow.facts import PRODUCER
from shapelens.dialects.tensorflow.operation import SCALAR, Op, dims_from, joined, shaped
from shapelens.dialects.tensorflow.ops import rules
from shapelens.shapes import values
from shapelens.shapes.checks import normalise_axis, require_dim, require_rank
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.dims import less, show
from shapelens.shapes.dtypes import is_integer
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.reduce import reduce, reduce_unknown
from shapelens.shapes.tensor import Shape, Tensor, show_shape

_FOLDS = {"Sum": "add", "Prod": "mul", "Min": "min", "Max": "max", "All": "and", "Any": "or"}
_AXES_OF_ANY_RANK = 20  # the last graph version that takes a matrix of axes
_KINDS = ("Sum", "Prod", "Min", "Max")


@rules(*_FOLDS, "Mean", "EuclideanNorm", "ReduceJoin")
def reduction(op: Op, x: Tensor, axes: Tensor) -> Tensor:
    chosen = values.ints(axes)
    if (axes.rank or 0) > 1 and op.context.fact(PRODUCER, 0) > _AXES_OF_ANY_RANK:
        require_rank(axes, max=1, input=1)
    if chosen is None:
        return reduce_unknown(x, 1 if axes.size == 1 else None, op["keep_dims"])
    return reduce(x, chosen, op["keep_dims"], op=_FOLDS.get(op.name), source=1)


@rules("ArgMax", "ArgMin")
def position_of_extreme(op: Op, x: Tensor, dimension: Tensor) -> Tensor:
    axis = op.scalar(1)
    if x.rank is not None and x.rank < 2:
        with op.at_run():
            reduce(x, [axis] if isinstance(axis, int) else None, source=1)
        return SCALAR
    return (reduce(x, [axis], source=1) if isinstance(axis, int) else reduce_unknown(x, 1, False)).with_dtype(None)


@rules("Cumsum", "Cumprod", "CumulativeLogsumexp")
def scan(op: Op, x: Tensor, dimension: Tensor) -> Tensor:
    with op.at_run():
        if isinstance(axis := op.scalar(1), int):
            normalise_axis(axis, x.rank, source=1)
    return x.plain()


@rules("TopK", "TopKV2")
def top_k(op: Op, x: Tensor, *others: Tensor) -> list[Tensor]:
    k = op.count(1) if others else op["k"]
    require_rank(x, min=1)
    results = [joined(x.shape and x.shape[:-1], (k,))] * 2
    if less(x.dim(-1), k):
        message = f"{OP} needs at least k = {show(k)} on the last axis, but {operand(0)} has {show(x.dim(-1))}"
        raise Failure("shape-mismatch", message, input=0, sides=[Side(0, (x.rank or 1) - 1)], likely=results)
    return results


def after_prefix(op: Op, index: int, prefix: int) -> Shape | None:
    """The dims of one input that follow those of another, with which it must begin."""
    x, lead = op.inputs[index], op.inputs[prefix].shape
    if x.shape is None or lead is None:
        return None
    if shapes_differ(x.shape[: len(lead)], lead):
        needed = f"a shape that begins with the {show_shape(lead)} of {operand(prefix)}"
        message = f"{OP} needs {needed}, but {operand(index)} is {show_shape(x.shape)}"
        raise Failure("shape-mismatch", message, input=index, sides=[Side(prefix), Side(index)])
    return x.shape[len(lead) :]


@rules(*(f"Segment{kind}" for kind in (*_KINDS, "Mean")))
def sorted_segments(op: Op, x: Tensor, ids: Tensor) -> Tensor:
    require_rank(x, min=1)
    ids = op.ranked(1, 1)
    with op.at_run():
        require_dim(ids, 0, x.dim(0), input=1, other=Side(0, 0))
    return joined((None,), dims_from(x, 1))


@rules(*(name for kind in _KINDS for name in (f"UnsortedSegment{kind}", f"Segment{kind}V2")), "UnsortedSegmentJoin")
def counted_segments(op: Op, x: Tensor, ids: Tensor, count: Tensor) -> Tensor:
    return joined((op.count(2),), after_prefix(op, 0, 1))


@rules(*(f"SparseSegment{kind}{end}" for kind in ("Sum", "Mean", "SqrtN") for end in ("", "WithNumSegments", "Grad")))
def sparse_segments(op: Op, x: Tensor, indices: Tensor, ids: Tensor, *count: Tensor) -> Tensor:
    require_rank(x, min=1)
    require_dim(op.ranked(2, 1), 0, op.ranked(1, 1).dim(0), input=2, other=Side(1, 0))
    return joined((op.count(3) if count else None,), dims_from(x, 1))


def _vector(elements: list[int]) -> Tensor:
    return values.with_value(shaped(len(elements)), elements)


@rules("Unique", "UniqueWithCounts")
def unique(op: Op, x: Tensor) -> list[Tensor]:
    length, known = op.ranked(0, 1).dim(0), values.ints(x) if is_integer(x.dtype) else None
    if known is not None:
        kept = list(dict.fromkeys(known))
        return [_vector(kept), _vector([*map(kept.index, known)]), _vector([*map(known.count, kept)])]
    found = shaped(op.context.symbol(0, 0, hidden=True))
    return [found, shaped(length), found]


@rules("ListDiff")
def difference(op: Op, x: Tensor, y: Tensor) -> list[Tensor]:
    """Gradients and tensordot find the axes that remain with it, so values flow through."""
    whole, removed = values.ints(op.ranked(0, 1)), values.ints(op.ranked(1, 1))
    if whole is None or removed is None or not is_integer(x.dtype):
        return [shaped(None)] * 2
    places = [place for place, element in enumerate(whole) if element not in removed]
    return [_vector([whole[place] for place in places]), _vector(places)]


@rules("Where")
def where(op: Op, x: Tensor) -> Tensor:
    return shaped(op.context.symbol(0, 0, hidden=True), x.rank)
