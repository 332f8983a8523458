"""A binary GraphDef, MetaGraphDef or SavedModel as a source. The weights stay in the file."""

from __future__ import annotations

from shapelens.dialects.tensorflow.constants import MAX_FLOATS, stripped
from shapelens.dialects.tensorflow.dtypes import DTYPES
from shapelens.dialects.tensorflow.schema import SCHEMA
from shapelens.shapes.dtypes import is_float
from shapelens.shapes.tensor import MAX_ELEMENTS
from shapelens.sources.proto.printing import print_message
from shapelens.sources.proto.wire import UNKNOWN, DamagedError, Data, Message, Skipped, read_message
from shapelens.sources.source import ReadOnlySource
from shapelens.syntax.proto.schema import MessageType

MAX_STRING_BYTES = 4096  # a longer one is a vocabulary or a compiled engine

_LISTS = tuple(name for name in SCHEMA.message("TensorProto").fields if name.endswith("_val"))
_PAYLOADS = {
    **dict.fromkeys(_LISTS, MAX_ELEMENTS),
    **dict.fromkeys(("s", "string_val"), MAX_STRING_BYTES),
    "tensor_content": 8 * MAX_ELEMENTS,
}


class TensorFlowSource(ReadOnlySource):
    """`root` names the message. Raises ValueError if the bytes are no whole one."""

    refusal = "a binary TensorFlow graph cannot be written; change it where it is exported"

    def __init__(self, data: Data, root: str) -> None:
        owner, whole = SCHEMA.message(root), f"this {root} of {len(data):,} bytes"
        try:
            message = read_message(data, owner, _PAYLOADS)
        except DamagedError as error:
            raise ValueError(f"{whole} is truncated or damaged") from error
        metas = message.get("meta_graphs", ()) if root == "SavedModel" else [message]
        if root != "GraphDef" and not any("graph_def" in meta for meta in metas):
            raise ValueError(f"{whole} has no graph, so it is truncated or damaged")
        self._text = print_message(_shown(message, owner), owner).text

    @property
    def text(self) -> str:
        return self._text


def _shown(message: Message, owner: MessageType) -> Message:
    shown = {name: value for name, value in message.items() if name != UNKNOWN}
    if owner.name == "TensorProto":
        _drop_weights(shown)
    for name, value in shown.items():
        field = owner.fields[name]
        values = value if field.repeated else [value]
        if field.type.startswith("map<"):  # their order in a file is arbitrary
            values = sorted(values, key=lambda entry: str(entry.get("key", "")))
        if inner := field.message:
            values = [_shown(each, inner) for each in values]
        elif field.type == "bytes":
            values = [stripped(len(each)) if isinstance(each, Skipped) else each for each in values]
        shown[name] = values if field.repeated else values[0]
    return shown


def _drop_weights(tensor: Message) -> None:
    """Elements stay where they may decide a shape."""
    floats = is_float(DTYPES.get(tensor.get("dtype", "")))
    if floats and len(content := tensor.get("tensor_content", b"")) > 8 * MAX_FLOATS:
        tensor["tensor_content"] = stripped(len(content))
    for name in _LISTS:
        listed = tensor.get(name, ())
        if len(listed) > (MAX_FLOATS if floats else MAX_ELEMENTS) or any(isinstance(each, Skipped) for each in listed):
            del tensor[name]
            tensor["tensor_content"] = tensor.get("tensor_content") or stripped()
