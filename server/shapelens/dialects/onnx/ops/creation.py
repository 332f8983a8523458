"""Operators that make a tensor from attributes, sizes or another tensor's shape."""

from __future__ import annotations

from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.model import Stored, stored
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.payload import listed
from shapelens.dialects.onnx.sources import checked, note_constant
from shapelens.graph.uses import Holder
from shapelens.shapes import picking, values
from shapelens.shapes.dims import differ
from shapelens.shapes.elements import as_dim, convert
from shapelens.shapes.failure import OP, Failure, bad_operand
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import Tensor, show_shape

_LITERAL_TYPES = {"int": "int64", "float": "float32", "string": "string"}


@rule("Constant")
def constant(op: Op) -> Tensor:
    op.note(Holder(literal=True))
    names = [name for name in op.written if "value" in name]
    if not names:
        raise Failure("missing-attribute", f"{OP} needs the attribute 'value', or one of its like")
    if len(names) > 1:
        raise bad_operand(names[1], f"one value, but has both '{names[0]}' and '{names[1]}'")
    name, value = names[0], op.written[names[0]]
    if isinstance(value, Stored):
        note_constant(value.tensor, op.context)
        return checked(value, name)
    dtype = _LITERAL_TYPES.get(name.removeprefix("value_").removesuffix("s"))
    if isinstance(value, tuple):
        return note_constant(stored(dtype, (len(value),), listed(len(value)), lambda: value).tensor, op.context)
    return values.constant(dtype, (), [value])


@rule("ConstantOfShape")
def constant_of_shape(op: Op) -> Tensor:
    op.note(Holder())
    dims, written = op.dims(0, "constant"), op.value("value")
    filler = checked(written, "value") if isinstance(written, Stored) else values.constant("float32", (), [0])
    if differ(filler.size, 1):
        raise bad_operand("value", f"a value of one element, but it is {show_shape(filler.shape)}")
    op.ranked(0, min=1)
    return values.fill(filler.dtype, dims, values.scalar(filler))


@rule("Shape")
def shape(op: Op) -> Tensor:
    dims = op[0].shape
    if dims is not None:
        dims = dims[op.integer("start") : op.integer("end", len(dims))]
    return values.shape_of(Tensor(None, dims))


@rule("Size")
def size(op: Op) -> Tensor:
    return values.constant("int64", (), [op[0].size])


@rule("Range")
def range_(op: Op) -> Tensor:
    op.require_single(0, 1, 2, likely=[Tensor(None, (None,))])
    y = values.range_(op[0].dtype, *(values.scalar(x) for x in op.tensors))
    return y.with_shape((op.open_size(),)) if y.shape == (None,) else y


@rule("EyeLike")
def eye_like(op: Op) -> Tensor:
    return op.ranked(0, 2).with_dtype(op.dtype("dtype", op[0].dtype))


@rule("Bernoulli", "RandomNormalLike", "RandomUniformLike")
def random_like(op: Op) -> Tensor:
    return op[0].with_dtype(op.dtype("dtype", op[0].dtype))


@rule("RandomNormal", "RandomUniform")
def random(op: Op) -> Tensor:
    dims = op.integers("shape")
    if any(dim < 0 for dim in dims):
        raise bad_operand("shape", f"dims of at least 0, but they are {show_shape(dims)}")
    return Tensor(op.dtype("dtype"), dims)


@rule("Multinomial")
def multinomial(op: Op) -> Tensor:
    return Tensor(op.dtype("dtype"), (op.ranked(0, 2).dim(0), op.integer("sample_size", least=1)))


@rule("OneHot")
def one_hot(op: Op) -> Tensor:
    axis = op.axis(None)
    op.require_single(1)
    if unequal(op[2].size, 2):
        raise op.misshapen(2, "two values, off and on")
    depth = as_dim(convert(values.scalar(op[1]), "int64"))
    return picking.one_hot(op[0], depth, 1, axis, None, least=1)
