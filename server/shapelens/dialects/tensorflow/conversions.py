"""Which tensors of a node share a type, and how to change that of a Cast or a Const."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.attributes import Values
from shapelens.dialects.tensorflow.constants import VALUE_FIELDS
from shapelens.dialects.tensorflow.dtypes import SPELLINGS
from shapelens.dialects.tensorflow.marks import attribute_entries
from shapelens.dialects.tensorflow.signature import width
from shapelens.dialects.tensorflow.write import set_scalar
from shapelens.graph.arguments import Undecided
from shapelens.graph.conversions import Conversions, StatedType, Tie
from shapelens.graph.rewrite import Rewrite
from shapelens.graph.site import Site
from shapelens.shapes.encoding import decoded, encoded, from_listed, listed
from shapelens.syntax.proto.literals import quote_bytes, to_bytes, to_int
from shapelens.syntax.proto.writer import Writer
from shapelens.syntax.tree import Edit

_FIELDS = {**VALUE_FIELDS, "float16": "half_val", "bfloat16": "half_val"}


class TensorFlowConversions(Conversions):
    def ties(self, site: Site) -> Sequence[Tie] | None:
        """Every node states its types, so each tie allows only one."""
        definition = opdefs.lookup(site.node.op)
        if definition is None:
            return None
        values = Values(definition, site.node.attrs)
        ties: dict[str, Tie] = {}
        start = 0
        try:
            for arg in definition.inputs:
                end = start + width(definition, values, arg)
                dtype = values[arg.type] if arg.type in definition.attrs else arg.type
                if not isinstance(dtype, str) or end > len(site.node.inputs):
                    return None
                key = arg.type if arg.type in definition.attrs else arg.name
                ties[key] = Tie((*(ties[key].inputs if key in ties else ()), *range(start, end)), (), (dtype,))
                start = end
            start = 0
            for arg in definition.outputs:
                end = start + width(definition, values, arg)
                if tie := ties.get(arg.type):
                    ties[arg.type] = tie._replace(outputs=(*tie.outputs, *range(start, min(end, len(site.outputs)))))
                start = end
        except Undecided:
            return None
        return [*ties.values()]

    def stated_type(self, site: Site) -> StatedType | None:
        if site.node.op == "Cast":
            return StatedType(partial(_set_cast, site), "DstT")
        return StatedType(partial(_set_constant, site), "dtype") if site.node.op == "Const" else None


def _set_cast(site: Site, dtype: str) -> Rewrite:
    return Rewrite(set_scalar(site, "DstT", "type", SPELLINGS[dtype]), f"DstT: {SPELLINGS[dtype]}")


def _set_constant(site: Site, dtype: str) -> Rewrite | None:
    entry, old = attribute_entries(site.node.at).get("value"), site.outputs[0].dtype
    at = entry and entry.get("value", "tensor")
    if at is None or old not in _FIELDS or dtype not in _FIELDS:
        return None
    content = at.get("tensor_content")
    if content:
        elements = decoded(old, to_bytes(content.field.raw or ""))
    else:
        elements = from_listed(old, [value.field.raw or "" for value in at.all(_FIELDS[old])], to_int)
    data = None if elements is None or (content and len(elements) != site.outputs[0].size) else encoded(dtype, elements)
    if data is None:
        return None
    writer = Writer(site.text(at.block))
    edits = set_scalar(site, "dtype", "type", SPELLINGS[dtype]) + writer.set_scalar(at, "dtype", SPELLINGS[dtype])
    if content:
        edits += writer.replace_value(content, quote_bytes(data))
    for index, child in enumerate(child for child in at.children() if child.field.name == _FIELDS[old]):
        text = f"{_FIELDS[dtype]}: [{', '.join(listed(dtype, data))}]"
        edits += writer.remove(child) if index or content else [Edit(child.place, text)]
    return Rewrite(edits, f"dtype: {SPELLINGS[dtype]}")
