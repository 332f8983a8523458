"""The weights that an edit would take out of a model, and that its text could not bring back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator

from shapelens.sources.onnx.merging import messages_in
from shapelens.sources.onnx.view import LISTS, MODEL, Shown
from shapelens.sources.proto.wire import Message

_HELD = ("raw_data", *sorted(LISTS))


def lost_weights(view: Shown, merged: Message) -> Iterator[Message]:
    """A weight whose values the text spells out anew is not lost."""
    after = [tensor for tensor in messages_in(merged, MODEL, "TensorProto") if _data(tensor)]
    before = [shown for shown in messages_in(view, MODEL, "TensorProto") if isinstance(shown, Shown)]
    kept, old = {_data(tensor) for tensor in after}, {_data(shown.original) for shown in before}
    spelt = Counter(_description(tensor) for tensor in after if _data(tensor) not in old)
    for shown in before:
        if not _data(shown) and _data(shown.original) and _data(shown.original) not in kept:
            spelt[_description(shown)] -= 1
            if spelt[_description(shown)] < 0:
                yield shown


def _data(tensor: Message) -> tuple[int, ...]:
    """Merging hands on the very objects that hold the data, so their identity tells."""
    return tuple(id(tensor[name]) for name in _HELD if tensor.get(name))


def _description(tensor: Message) -> Hashable:
    return tensor.get("name", ""), tensor.get("data_type"), tuple(tensor.get("dims", ()))
