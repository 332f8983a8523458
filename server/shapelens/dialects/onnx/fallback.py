"""onnx's own inference, for the standard operators that have no rule here. Importing this takes up to a second."""

from __future__ import annotations

from typing import Any

from onnx import checker, helper, shape_inference

from shapelens.dialects.onnx import installed
from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.model import Operation
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER, NUMBER_BY_DTYPE
from shapelens.shapes.dims import Dim
from shapelens.shapes.failure import OP, Failure
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.values import ints

_PLAIN = (int, float, str)


def ask_onnx(op: Op) -> list[Tensor]:
    """It takes only plain attributes and tensors of known type; with others, the outputs are unknown."""
    operation: Operation = op.node.data
    given = {f"x{index}": x for index, x in enumerate(op.inputs) if x is not None}
    if not all(x.dtype in NUMBER_BY_DTYPE for x in given.values()) or not all(map(_is_plain, op.written.values())):
        return []
    inputs = [f"x{index}" if x else "" for index, x in enumerate(op.inputs)]
    outputs = [f"y{index}" for index in range(op.outputs)]
    symbols: dict[str, Dim] = {}
    try:
        node = helper.make_node(operation.name, inputs, outputs, domain=operation.domain)
        node.attribute.extend(helper.make_attribute(name, value) for name, value in op.written.items())
        types = {name: _to_type(x, symbols) for name, x in given.items()}
        data = {name: _to_data(name, x) for name, x in given.items() if x.dtype == "int64" and ints(x)}
        schema = installed.schema(operation.domain, operation.name, op.version)
        found = shape_inference.infer_node_outputs(schema, node, types, data)
    except shape_inference.InferenceError as error:
        raise Failure("invalid-input", f"onnx refuses this {OP}: {str(error).rpartition('] ')[2]}") from None
    except (checker.ValidationError, ValueError, TypeError, OverflowError, RuntimeError):
        return []
    return [_from_type(found[name], symbols) if name in found else Tensor() for name in outputs]


def _is_plain(value: object) -> bool:
    return isinstance(value, _PLAIN) or (type(value) is tuple and all(isinstance(each, _PLAIN) for each in value))


def _to_type(x: Tensor, symbols: dict[str, Dim]) -> Any:
    symbols.update((repr(dim), dim) for dim in x.shape or ())
    shape = None if x.shape is None else [d if d is None or isinstance(d, int) else repr(d) for d in x.shape]
    return helper.make_tensor_type_proto(NUMBER_BY_DTYPE[x.dtype or ""], shape)


def _to_data(name: str, x: Tensor) -> Any:
    dims = [dim for dim in x.shape or () if isinstance(dim, int)]
    return helper.make_tensor(name, NUMBER_BY_DTYPE["int64"], dims, ints(x) or ())


def _from_type(found: Any, symbols: dict[str, Dim]) -> Tensor:
    tensor = found.tensor_type
    dims = (dim.dim_value if dim.HasField("dim_value") else symbols.get(dim.dim_param) for dim in tensor.shape.dim)
    return Tensor(DTYPE_BY_NUMBER.get(tensor.elem_type), tuple(dims) if tensor.HasField("shape") else None)
