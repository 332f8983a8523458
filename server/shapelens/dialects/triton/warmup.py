"""Warm-up requests, which every backend gets as it loads (backend_model_instance.cc, infer_request.cc)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.dialects.triton.entries import Entry, agree, entries
from shapelens.dialects.triton.message import Message, show
from shapelens.dialects.triton.saying import invalid, listed, setting, setting_dims
from shapelens.graph.diagnostic import Diagnostic, Related


def warmup_faults(config: Message, sound: Sequence[Entry]) -> Iterator[Diagnostic]:
    """`sound` are the entries that nothing else is wrong with."""
    inputs = {entry.name: entry for entry in sound if entry.side == "input"}
    needed = [entry.name for entry in entries(config, "input") if entry.name and entry.is_optional in (0, False)]
    for sample in config.parts("model_warmup"):
        if sample.value("batch_size") == 0:  # Triton skips it
            continue
        given = {pair.value("key"): pair.part("value") for pair in sample.parts("inputs")}
        missing = [name for name in needed if name not in given]
        if missing and None not in given and not sample.is_hidden("inputs"):
            yield invalid(f"A warm-up needs every input, but lacks {listed(missing)}", sample.place("inputs"))
        for name, value in given.items():
            if name and name in inputs and value.at:
                yield from _input_faults(value, inputs[name])


def _input_faults(value: Message, entry: Entry) -> Iterator[Diagnostic]:
    dtype, dims = value.value("data_type"), value.dims()
    if dtype and entry.type and dtype != entry.type:
        message = f"The warm-up gives {dtype} for {entry}, which is {entry.type}"
        fault = invalid(message, value.place("data_type"), setting(value, "data_type", entry.type))
        yield fault._replace(related=(Related(entry.message.place("data_type"), "the input's type"),))
    if dims is not None and entry.dims and (-1 in dims or not agree(dims, entry.dims)):
        message = f"The warm-up gives {show(dims)} for {entry}, which needs {show(entry.dims)}"
        message += " with a size for each -1" * (-1 in entry.dims)
        own = [*[1] * len(entry.dims), *dims][-len(entry.dims) :]
        wanted = [max(size or 1, 1) if dim == -1 else dim for dim, size in zip(entry.dims, own, strict=True)]
        fault = invalid(message, value.place("dims"), setting_dims(value, wanted))
        yield fault._replace(related=(Related(entry.message.place("dims"), "the input's dims"),))
