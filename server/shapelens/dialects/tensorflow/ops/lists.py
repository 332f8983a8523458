"""TensorArrays and TensorLists. A handle carries the type and shape of its elements."""

from __future__ import annotations

from contextlib import nullcontext

from shapelens.dialects.tensorflow.operation import SCALAR, Op, dims_from, joined, refined, shaped
from shapelens.dialects.tensorflow.ops import rules
from shapelens.dialects.tensorflow.ops.variables import content, held, holding
from shapelens.shapes.checks import require_dim, require_rank, same_shape
from shapelens.shapes.compare import shapes_differ
from shapelens.shapes.failure import Side, bad_operand, operand
from shapelens.shapes.tensor import Shape, Tensor
from shapelens.shapes.values import shape_of


@rules("TensorArrayV3")
def array(op: Op, size: Tensor) -> list[Tensor]:
    """Unless they are said to be identical, elements of a partly known shape may differ, and nothing is checked."""
    op.ranked(0, 0)
    shape = op["element_shape"]
    uniform = op["identical_element_shapes"] or (shape is not None and None not in shape)
    return [Tensor(None, (2,), inner=(Tensor(op["dtype"], shape),) if uniform else None), SCALAR]


@rules("TensorArrayGradV3", "TensorArrayGradWithShape")
def gradient_array(op: Op, handle: Tensor, *others: Tensor) -> list[Tensor]:
    return [Tensor(None, (2,), inner=handle.inner if op.name == "TensorArrayGradV3" else None), SCALAR]


@rules("TensorArrayReadV3")
def read(op: Op, handle: Tensor, index: Tensor, flow: Tensor) -> Tensor:
    op.ranked(1, 0)
    op.ranked(2, 0)
    return Tensor(None, held(handle).shape)


@rules("TensorArrayWriteV3")
def write(op: Op, handle: Tensor, index: Tensor, value: Tensor, flow: Tensor) -> Tensor:
    op.ranked(1, 0)
    op.ranked(3, 0)
    same_shape([held(handle), value], (0, 2))
    return SCALAR


@rules("TensorArrayGatherV3")
def gather(op: Op, handle: Tensor, indices: Tensor, flow: Tensor) -> Tensor:
    element = held(handle).shape if handle.inner else op["element_shape"]
    return joined(op.ranked(1, 1).shape, op["element_shape"] if element is None else element)


@rules("TensorArrayScatterV3")
def scatter(op: Op, handle: Tensor, indices: Tensor, value: Tensor, flow: Tensor) -> Tensor:
    require_dim(require_rank(value, min=1, input=2), 0, op.ranked(1, 1).dim(0), input=2, other=Side(1, 0))
    same_shape([held(handle), Tensor(None, dims_from(value, 1))], (0, 2))
    return SCALAR


@rules("TensorArrayConcatV3")
def concat_array(op: Op, handle: Tensor, flow: Tensor) -> list[Tensor]:
    return [joined((None,), op["element_shape_except0"]), shaped(None)]


def _element_shape(op: Op, index: int) -> Shape | None:
    """A scalar -1 stands for an unknown rank."""
    rank = op.inputs[index].rank
    if rank == 0 and isinstance(number := op.scalar(index), int) and number != -1:
        raise bad_operand(index, f"a vector of sizes, or -1 for an unknown rank, but {operand(index)} is {number}")
    return op.shape(index) if rank else None


def _element(op: Op, index: int) -> Shape | None:
    """The shape of the elements of input 0, which input `index` states again."""
    return same_shape([content(op, "element_dtype"), Tensor(None, _element_shape(op, index))], (0, index)).shape


def _list_of(op: Op, shape: Shape | None) -> Tensor:
    return holding(Tensor(op["element_dtype"], shape))


@rules("EmptyTensorList", "TensorListReserve")
def new_list(op: Op, element_shape: Tensor, count: Tensor) -> Tensor:
    return _list_of(op, _element_shape(op, 0))


@rules("TensorListFromTensor")
def list_from_rows(op: Op, x: Tensor, element_shape: Tensor) -> Tensor:
    """The list keeps the stated shape, which may be wider than the rows'."""
    stated = _element_shape(op, 1)
    same_shape([Tensor(None, dims_from(require_rank(x, min=1), 1)), Tensor(None, stated)])
    return _list_of(op, stated)


@rules("TensorListScatter", "TensorListScatterV2", "TensorListSplit")
def list_from_parts(op: Op, *inputs: Tensor) -> Tensor:
    return _list_of(op, _element_shape(op, 1 if op.name == "TensorListSplit" else 2))


@rules("TensorListSetItem", "TensorListPushBack")
def put_item(op: Op, handle: Tensor, *others: Tensor) -> Tensor:
    sides = [content(op, "element_dtype"), others[-1]]
    with op.at_run() if op.name == "TensorListPushBack" else nullcontext():
        same_shape(sides, (0, len(others)))
    return _list_of(op, held(handle).shape)


@rules("TensorListResize", "TensorListScatterIntoExistingList")
def changed_list(op: Op, handle: Tensor, *others: Tensor) -> Tensor:
    return Tensor(None, (), inner=handle.inner)


@rules("TensorListGetItem")
def get_item(op: Op, handle: Tensor, index: Tensor, element_shape: Tensor) -> Tensor:
    return Tensor(None, _element(op, 2))


@rules("TensorListPopBack")
def pop(op: Op, handle: Tensor, element_shape: Tensor) -> list[Tensor]:
    """The stated shape serves only for an element that was never set, so it may contradict the list's."""
    element, stated = content(op, "element_dtype"), _element_shape(op, 1)
    popped = element if shapes_differ(element.shape, stated) else refined(element, stated)
    return [Tensor(None, (), inner=handle.inner), Tensor(None, popped.shape)]


@rules("TensorListStack")
def stack(op: Op, handle: Tensor, element_shape: Tensor) -> Tensor:
    count = op["num_elements"]
    return joined((None if count < 0 else count,), _element(op, 1))


@rules("TensorListGather")
def gather_items(op: Op, handle: Tensor, indices: Tensor, element_shape: Tensor) -> Tensor:
    """Indices that are no vector pass, but the import and the kernel then disagree on the result."""
    return joined((indices.dim(0),) if indices.rank in (1, None) else None, _element(op, 2))


@rules("TensorListConcat", "TensorListConcatV2")
def concat_items(op: Op, handle: Tensor, *others: Tensor) -> list[Tensor]:
    element = Tensor(None, _element(op, 1) if others else held(handle).shape or op["element_shape"])
    return [joined((None,), dims_from(element, 1)), shaped(None)]


@rules("TensorListElementShape")
def element_shape_of(op: Op, handle: Tensor) -> Tensor:
    element = held(handle)
    return Tensor() if element.shape is None else shape_of(element, None)
