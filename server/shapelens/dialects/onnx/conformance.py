"""Holds a node against its operator's signature: the number of inputs and outputs, attributes and types."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from shapelens.dialects.onnx import signatures
from shapelens.dialects.onnx.model import Attribute, Operation
from shapelens.dialects.onnx.signatures import Parameter, Signature
from shapelens.dialects.onnx.types import type_name
from shapelens.shapes.failure import OP, Failure, count_mismatch, operand
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.text.wording import alternatives

_ANY_ATTRIBUTES = ("LayerNormalization",)  # its schema allows unchecked ones
_MOST_LISTED = 8


def check_form(
    operation: Operation, attributes: Mapping[str, Attribute], inputs: Sequence[object], signature: Signature
) -> None:
    """All that does not depend on types."""
    for name, attribute in attributes.items():
        expected = signature.attributes.get(name)
        if expected is None:
            if not name.startswith("__") and operation.name not in _ANY_ATTRIBUTES:
                raise _unknown_attribute(operation, name, signature)
        elif attribute.kind not in (expected.kind, ""):
            message = f"{OP} needs '{name}' to be {expected.kind.upper()}, but it is {attribute.kind.upper()}"
            raise Failure("invalid-attribute", message, attribute=name)
    _check_count("input", [x is not None for x in inputs], signature.inputs, signature.least_inputs)
    _check_count("output", operation.wanted, signature.outputs, signature.least_outputs)
    for name, expected in signature.attributes.items():
        if expected.required and name not in attributes:
            raise Failure("missing-attribute", f"{OP} needs the attribute '{name}'")


def _unknown_attribute(operation: Operation, name: str, signature: Signature) -> Failure:
    versions = [other.version for other in signatures.history(operation.full_name) if name in other.attributes]
    message, meant = f"{OP} has no attribute '{name}'", None
    if versions and versions[-1] > signature.version:
        message += f" before opset {min(version for version in versions if version > signature.version)}"
    elif any(parameter.name == name for parameter in signature.inputs):
        message += " in this opset, where it is an input"
    elif versions:
        message += " in this opset"
    elif meant := closest(name, signature.attributes):
        message += did_you_mean(meant)
    return Failure("unknown-attribute", message, attribute=name, suggestion=meant)


def _check_count(what: str, present: Sequence[bool], parameters: Sequence[Parameter], least: int) -> None:
    count, most = len(present), len(parameters)
    endless = bool(parameters) and parameters[-1].option in ("*", "~")
    if count < least or (count > most and not endless):
        listed = f" ({', '.join(parameter.name for parameter in parameters)})" if parameters else ""
        failure = count_mismatch(what, count, least, None if endless else most, listed)
        extra = most if count > most else None
        failure.input, failure.output = extra if what == "input" else None, extra
        raise failure
    for there, parameter in zip(present, parameters, strict=False):
        if not there and not parameter.option:
            raise Failure("wrong-arity", f"{OP} needs its {what} '{parameter.name}', but that name is empty")


def bind_types(inputs: Sequence[Tensor | None], signature: Signature) -> dict[str, str]:
    """The type that each type variable takes."""
    bound: dict[str, str] = {}
    owners: dict[str, int] = {}
    parameters = signature.inputs
    for index, x in enumerate(inputs):
        name = x and type_name(x)
        if not name:
            continue
        parameter = parameters[min(index, len(parameters) - 1)]
        if name not in parameter.types:
            message = f"{OP} needs {_one_of(parameter.types, name)} as {parameter.name}, but {operand(index)} is {name}"
            raise Failure("type-mismatch", message, input=index)
        if parameter.option == "~":
            continue
        first = bound.setdefault(parameter.variable, name)
        owner = owners.setdefault(parameter.variable, index)
        if first != name:
            message = f"{OP} needs equal types, but {operand(owner)} is {first} and {operand(index)} is {name}"
            raise Failure("type-mismatch", message, input=index)
    return bound


def typed(outputs: Sequence[Tensor], count: int, signature: Signature, bound: Mapping[str, str]) -> list[Tensor]:
    """The outputs with the element types that the signature dictates, so that a rule need not say them."""
    result = [*outputs[:count], *[UNKNOWN] * (count - len(outputs))]
    for index, y in enumerate(result):
        parameter = signature.outputs[min(index, len(signature.outputs) - 1)]
        dtype = next(iter(parameter.types)) if len(parameter.types) == 1 else bound.get(parameter.variable)
        if dtype and dtype != y.dtype and "(" not in dtype and parameter.option != "~":
            result[index] = y.with_dtype(dtype)
    return result


def check_results(outputs: Sequence[Tensor], wanted: Sequence[bool], signature: Signature) -> None:
    for index, (y, parameter) in enumerate(zip(outputs, signature.outputs, strict=False)):
        name = type_name(y)
        if name and name not in parameter.types and wanted[index]:
            message = f"{OP} can give {_one_of(parameter.types, name)} in this opset, but not {name}"
            raise Failure("type-mismatch", message, likely=outputs, certain=[y.with_dtype(None) for y in outputs])


def _one_of(types: Collection[str], found: str) -> str:
    plain = sorted(name for name in types if "(" not in name)
    kinds = sorted({name.partition("(")[0] for name in types if "(" in name})
    if found.partition("(")[0] in kinds or (len(plain) > _MOST_LISTED and "(" not in found):
        return "another element type"
    names = [*(plain if len(plain) <= _MOST_LISTED else ["a tensor"]), *kinds]
    return alternatives(names)
