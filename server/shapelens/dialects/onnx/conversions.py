"""Which tensors of a node share a type, and how to change a type that a node states."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import partial

from shapelens.dialects.onnx.constants import Writers, is_constant, writer_at
from shapelens.dialects.onnx.converter import Edits, Literal, Typed, stored_in
from shapelens.dialects.onnx.model import input_key
from shapelens.dialects.onnx.resolve import signature_at
from shapelens.dialects.onnx.signatures import Parameter
from shapelens.dialects.onnx.types import NAME_BY_DTYPE, NUMBER_BY_DTYPE
from shapelens.dialects.onnx.versions import migration
from shapelens.graph.conversions import Conversions, Migration, StatedType, Tie
from shapelens.graph.model import Role
from shapelens.graph.rewrite import Rewrite, rewrite_of
from shapelens.graph.site import Site
from shapelens.shapes.encoding import encoded
from shapelens.shapes.failure import Failure
from shapelens.shapes.tensor import Tensor

_NUMBERS = ("value_float", "value_floats", "value_int", "value_ints")


class OnnxConversions(Conversions):
    def __init__(self, writers: Writers) -> None:
        self._writers = writers

    def ties(self, site: Site) -> Sequence[Tie] | None:
        node = site.node
        signature = signature_at(site)
        if signature is None:
            return None
        ties: dict[object, Tie] = {}
        for index, key, parameter in _slots(node.inputs, signature.inputs):
            tie = ties.get(key, Tie((), (), parameter.types))
            ties[key] = tie._replace(inputs=(*tie.inputs, index))
        for index, key, parameter in _slots(node.outputs, signature.outputs):
            tie = ties.get(key, Tie((), (), parameter.types))
            ties[key] = tie._replace(outputs=(*tie.outputs, index))
        return [*ties.values()]

    def stated_type(self, site: Site) -> StatedType | None:
        node = site.node
        if node.at.block.parse_errors:
            return None
        if node.role is Role.INPUT:
            return StatedType(partial(self._set_input, site), "shape")
        if is_constant(node) or node.data.full_name == "ConstantOfShape":
            return StatedType(partial(self._set_constant, site), next(iter(node.attrs), None))
        signature = signature_at(site)
        for name in ("to", "dtype") if signature and node.op != "BitCast" else ():
            if signature and name in signature.attributes and isinstance(node.attrs.get(name, 0), int | str):
                return StatedType(partial(self._set_attribute, site, name), name)
        return None

    def migration(self, site: Site, failure: Failure, taken: Container[str]) -> Migration | None:
        if site.node.role is not Role.OPERATOR or failure.code not in ("unknown-attribute", "wrong-arity"):
            return None
        return migration(site, writer_at(site, self._writers), taken)

    def _set_input(self, site: Site, dtype: str) -> Rewrite | None:
        return rewrite_of(writer_at(site, self._writers).set_type(site.node, Tensor(dtype)), dtype)

    def _set_attribute(self, site: Site, name: str, dtype: str) -> Rewrite | None:
        writer = writer_at(site, self._writers)
        value = NAME_BY_DTYPE[dtype].upper() if isinstance(site.node.attrs.get(name), str) else NUMBER_BY_DTYPE[dtype]
        return rewrite_of(writer.set_attributes(site.node, {name: value}), writer.words(name, value))

    def _set_constant(self, site: Site, dtype: str) -> Rewrite | None:
        edits = self._converted(site, dtype)
        if edits is None:
            return None
        # An initializer may also be declared as an input, which must then follow.
        for fact in site.declarations(input_key(site.node.label)) if site.node.role is Role.CONSTANT else ():
            if fact.at != site.node.at:
                edits = [*edits, *(self._writers(site.text(fact.at.block)).set_type(fact.value, Tensor(dtype)) or ())]
        return Rewrite(edits, dtype)

    def _converted(self, site: Site, dtype: str) -> Edits | None:
        node, writer = site.node, writer_at(site, self._writers)
        if stored := stored_in(node):
            old = stored.tensor.dtype or ""
            elements = writer.elements(node, old)
            data = encoded(dtype, elements) if elements is not None and len(elements) == stored.tensor.size else None
            return None if data is None else writer.set_elements(node, old, dtype, data)
        name = next(iter(node.attrs), "")
        if name not in _NUMBERS and (name or node.op != "ConstantOfShape"):
            return None
        value = node.attrs.get(name, (0,))
        numbers, dims = (value, (len(value),)) if isinstance(value, tuple) else ((value,), ())
        data = encoded(dtype, numbers) if all(isinstance(number, int | float) for number in numbers) else None
        if data is None:
            return None
        return writer.put_attributes(node, {"value": Typed("tensor", Literal(dtype, dims, data))}, name)


def _slots(names: Sequence[str], parameters: Sequence[Parameter]) -> list[tuple[int, object, Parameter]]:
    """Each name's index, with a key that is equal for those that share a type."""
    found = [
        (index, parameters[min(index, len(parameters) - 1)]) for index, name in enumerate(names) if name and parameters
    ]
    return [(i, object() if p.option == "~" or len(p.types) == 1 else p.variable, p) for i, p in found]
