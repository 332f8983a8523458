"""TensorArrays and TensorLists. A handle carries the type and shape of its elements."""

from __future__ import annotations

from contextlib import nullcontext

from shapelens.dialects.tensorflow.operation import SCALAR, Op, dims_from, joined, refined, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.ops.variables import content, held, holding
from shapelens.shapes.checks import require_dim, require_rank, same_shape
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.failure import Side, bad_operand, operand
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.values import shape_of


@rule("TensorArrayV3")
def array(op: Op) -> list[Tensor]:
    """Unless they are said to be identical, elements of a partly known shape may differ, and nothing is checked."""
    op.ranked(0, 0)
    shape = op.value("element_shape")
    uniform = op.flag("identical_element_shapes") or (shape is not None and None not in shape)
    return [Tensor(None, (2,), inner=(Tensor(op.value("dtype"), shape),) if uniform else None), SCALAR]


@rule("TensorArrayGradV3", "TensorArrayGradWithShape")
def gradient_array(op: Op) -> list[Tensor]:
    return [Tensor(None, (2,), inner=op[0].inner if op.name == "TensorArrayGradV3" else None), SCALAR]


@rule("TensorArrayReadV3")
def read(op: Op) -> Tensor:
    op.ranked(1, 0)
    op.ranked(2, 0)
    return Tensor(None, held(op[0]).shape)


@rule("TensorArrayWriteV3")
def write(op: Op) -> Tensor:
    op.ranked(1, 0)
    op.ranked(3, 0)
    same_shape([held(op[0]), op[2]], (0, 2))
    return SCALAR


@rule("TensorArrayGatherV3")
def gather(op: Op) -> Tensor:
    element = held(op[0]).shape if op[0].inner else op.value("element_shape")
    return joined(op.ranked(1, 1).shape, op.value("element_shape") if element is None else element)


@rule("TensorArrayScatterV3")
def scatter(op: Op) -> Tensor:
    value = op[2]
    require_dim(require_rank(value, min=1, input=2), 0, op.ranked(1, 1).dim(0), input=2, other=Side(1, 0))
    same_shape([held(op[0]), Tensor(None, dims_from(value, 1))], (0, 2))
    return SCALAR


@rule("TensorArrayConcatV3")
def concat_array(op: Op) -> list[Tensor]:
    return [joined((None,), op.value("element_shape_except0")), shaped(None)]


def _element_shape(op: Op, index: int) -> Shape | None:
    """A scalar -1 stands for an unknown rank."""
    rank = op[index].rank
    if rank == 0 and isinstance(number := op.scalar(index), int) and number != -1:
        raise bad_operand(index, f"a vector of sizes, or -1 for an unknown rank, but {operand(index)} is {number}")
    return op.shape(index) if rank else None


def _element(op: Op, index: int) -> Shape | None:
    """The shape of the elements of input 0, which input `index` states again."""
    return same_shape([content(op, "element_dtype"), Tensor(None, _element_shape(op, index))], (0, index)).shape


def _list_of(op: Op, shape: Shape | None) -> Tensor:
    return holding(Tensor(op.value("element_dtype"), shape))


@rule("EmptyTensorList", "TensorListReserve")
def new_list(op: Op) -> Tensor:
    return _list_of(op, _element_shape(op, 0))


@rule("TensorListFromTensor")
def list_from_rows(op: Op) -> Tensor:
    """The list keeps the stated shape, which may be wider than the rows'."""
    stated = _element_shape(op, 1)
    same_shape([Tensor(None, dims_from(require_rank(op[0], min=1), 1)), Tensor(None, stated)])
    return _list_of(op, stated)


@rule("TensorListScatter", "TensorListScatterV2", "TensorListSplit")
def list_from_parts(op: Op) -> Tensor:
    return _list_of(op, _element_shape(op, 1 if op.name == "TensorListSplit" else 2))


@rule("TensorListSetItem", "TensorListPushBack")
def put_item(op: Op) -> Tensor:
    others = op.inputs[1:]
    sides = [content(op, "element_dtype"), others[-1]]
    with op.at_run() if op.name == "TensorListPushBack" else nullcontext():
        same_shape(sides, (0, len(others)))
    return _list_of(op, held(op[0]).shape)


@rule("TensorListResize", "TensorListScatterIntoExistingList")
def changed_list(op: Op) -> Tensor:
    return Tensor(None, (), inner=op[0].inner)


@rule("TensorListGetItem")
def get_item(op: Op) -> Tensor:
    return Tensor(None, _element(op, 2))


@rule("TensorListPopBack")
def pop(op: Op) -> list[Tensor]:
    """The stated shape serves only for an element that was never set, so it may contradict the list's."""
    element, stated = content(op, "element_dtype"), _element_shape(op, 1)
    popped = element if shapes_differ(element.shape, stated) else refined(element, stated)
    return [Tensor(None, (), inner=op[0].inner), Tensor(None, popped.shape)]


@rule("TensorListStack")
def stack(op: Op) -> Tensor:
    count = op.integer("num_elements")
    return joined((None if count < 0 else count,), _element(op, 1))


@rule("TensorListGather")
def gather_items(op: Op) -> Tensor:
    """Indices that are no vector pass, but the import and the kernel then disagree on the result."""
    return joined((op[1].dim(0),) if op[1].rank in (1, None) else None, _element(op, 2))


@rule("TensorListConcat", "TensorListConcatV2")
def concat_items(op: Op) -> list[Tensor]:
    element = Tensor(None, _element(op, 1) if op.inputs[1:] else held(op[0]).shape or op.value("element_shape"))
    return [joined((None,), dims_from(element, 1)), shaped(None)]


@rule("TensorListElementShape")
def element_shape_of(op: Op) -> Tensor:
    element = held(op[0])
    return Tensor() if element.shape is None else shape_of(element, None)
