"""Instructions that bring a value in or pass one on."""

from __future__ import annotations

from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.sizes import Range, between, dynamic, is_dynamic, open_shape, show_sizes, sizes_of
from shapelens.dialects.migraphx.strides import fresh, is_scalar, scalar, standard
from shapelens.graph.uses import DimsUse
from shapelens.shapes.checks import require_rank, same_dtype
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import UNKNOWN, Tensor


@rule("@param", "@literal")
def declared(op: Instruction) -> Tensor:
    """Under `pointwise` a scalar literal takes the caller's lens, with zero strides (module::compute_shapes)."""
    x: Tensor = op.node.data.printed
    if x.shape:
        op.note(DimsUse("input" if op.name == "@param" else "constant", x.shape))
    op.count(0)
    if x == UNKNOWN:
        raise Failure("invalid-graph", f"{OP} has no '->' and shape, so its users are not checked", severity="warning")
    lens = op.context.bindings() if op.name == "@literal" and is_scalar(x) else None
    return scalar(x.dtype, lens) if lens else x


@rule("@return")
def results(op: Instruction) -> Tensor:
    return UNKNOWN


@rule("undefined")
def undefined(op: Instruction) -> Tensor:
    op.count(0)
    return Tensor("float32", (), strides=())


@rule("identity", "capture", "gqa_rotary_embedding")
def first_input(op: Instruction) -> Tensor:
    op.count(at_least=1)
    return op.inputs[0]


@rule("get_tuple_elem")
def get_tuple_elem(op: Instruction) -> Tensor:
    op.count(1)
    x, index = op.inputs[0], op.integer("index", least=0)
    if x.shape is not None:
        raise Failure("invalid-input", f"{OP} needs a tuple, but {operand(0)} is {x}", input=0)
    if x.inner is None:
        return UNKNOWN
    if index >= len(x.inner):
        raise op.invalid("index", f"a value below {len(x.inner)}")
    return x.inner[index]


@rule("allocate")
def allocate(op: Instruction) -> Tensor:
    if op.has("shape") == op.has("buf_type"):
        found = "both" if op.has("shape") else "neither"
        raise Failure("invalid-attribute", f"{OP} needs either shape or buf_type, but has {found}", attribute="shape")
    inputs = op.take_static(0, 1) if op.has("shape") else op.take_static(1)
    for lens in inputs:
        require_rank(lens, 1)
    return op.shape("shape") if op.has("shape") else open_shape(op.dtype("buf_type"), inputs[0].dim(0))


@rule("outline")
def outline(op: Instruction) -> Tensor:
    op.count(0)
    return op.shape("shape")


@rule("load")
def load(op: Instruction) -> Tensor:
    op.count(1)
    return op.context.recorded(0) or UNKNOWN


@rule("fill")
def fill(op: Instruction) -> Tensor:
    value, buffer = op.take(2)
    same_dtype(op.inputs)
    if is_dynamic(value) or unequal(value.size, 1):
        message = f"{OP} needs one static element, but {operand(0)} is {show_sizes(sizes_of(value))}"
        raise Failure("shape-mismatch", message, input=0, sides=[Side(0)], likely=[buffer], certain=[buffer])
    return buffer


@rule("dimensions_of")
def dimensions_of(op: Instruction) -> Tensor:
    op.count(1)
    start = op.integer("start", least=0)
    return standard("int64", [op.integer("end", least=start + 1) - start])


@rule("dynamic_range")
def dynamic_range(op: Instruction) -> Tensor:
    return dynamic(same_dtype(op.take_static(3)), [between(0, op.integer("max_output", least=0))])


@rule("random_seed")
def random_seed(op: Instruction) -> Tensor:
    op.count(0)
    return scalar(op.dtype("dtype"))


@rule("random_uniform")
def random_uniform(op: Instruction) -> Tensor:
    op.count(2)
    return op.inputs[1]


@rule("multinomial")
def multinomial(op: Instruction) -> Tensor:
    odds, draws = op.take(2)
    require_rank(odds, 2)
    require_rank(draws, min=1, input=1)
    dtype = op.dtype("dtype")
    if dtype == "bool":
        raise op.invalid("dtype", "a type other than bool")
    sizes = sizes_of(odds)[0], sizes_of(draws)[-1]
    return dynamic(dtype, sizes) if any(isinstance(size, Range) for size in sizes) else fresh(dtype, sizes)
