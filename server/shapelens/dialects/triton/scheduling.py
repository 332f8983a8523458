"""Batching and sequences (model_config_utils.cc, sequence_batch_scheduler.cc)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shapelens.dialects.triton.entries import agree, entries
from shapelens.dialects.triton.message import Message, show
from shapelens.dialects.triton.saying import fix, invalid, removing, setting, setting_dims
from shapelens.graph.diagnostic import Diagnostic, Related
from shapelens.syntax.proto.literals import quote
from shapelens.syntax.spelling import closest, did_you_mean

FLAGS = {"int32_false_true": "TYPE_INT32", "fp32_false_true": "TYPE_FP32", "bool_false_true": "TYPE_BOOL"}
CORRID = "CONTROL_SEQUENCE_CORRID"
_ID_TYPES = ("TYPE_UINT64", "TYPE_INT64", "TYPE_UINT32", "TYPE_INT32", "TYPE_STRING")


class Control(NamedTuple):
    holder: Message  # it has the name
    message: Message

    @property
    def field(self) -> str:
        """The one that gives its type."""
        return next(filter(self.message.all, FLAGS), "data_type")

    @property
    def type(self) -> str | None:
        return FLAGS.get(self.field) or self.message.value("data_type")


def controls(config: Message) -> list[Control]:
    holders = config.part("sequence_batching").parts("control_input")
    return [Control(holder, message) for holder in holders for message in holder.parts("control")]


def scheduling_faults(config: Message) -> Iterator[Diagnostic]:
    dynamic, sequence = config.part("dynamic_batching"), config.part("sequence_batching")
    for batcher in (dynamic, sequence.part("oldest")):
        yield from _preferred_sizes(config, batcher)
    levels, default = dynamic.value("priority_levels"), dynamic.value("default_priority_level")
    if levels and default is not None and not 1 <= default <= levels:
        message = f"default_priority_level must be from 1 to priority_levels, {levels}, but is {default}"
        yield invalid(message, dynamic.place("default_priority_level", "priority_levels"))
    if (levels or 0) > 1 and dynamic.value("preserve_ordering"):
        yield invalid("preserve_ordering allows only one priority level", dynamic.place("preserve_ordering"))
    is_decoupled = config.part("model_transaction_policy").value("decoupled")
    if config.part("response_cache").value("enable") and (sequence.at or is_decoupled):
        message = "The response cache serves neither sequences nor decoupled models"
        yield invalid(message, config.place("response_cache"), removing(config, "response_cache"))
    yield from _controls(config)
    for state in sequence.parts("state"):
        yield from _initial_states(state)
    yield from _batch_tensors(config)


def _preferred_sizes(config: Message, batcher: Message) -> Iterator[Diagnostic]:
    """Triton checks them before it fills in max_batch_size."""
    most, sizes = config.value("max_batch_size"), batcher.values("preferred_batch_size")
    if most is None or most < 0:
        return
    if wrong := [size for size in sizes if size is not None and not 1 <= size <= most]:
        message = f"A preferred batch size must be from 1 to max_batch_size, {most}, but is {wrong[0]}"
        kept = [size for size in sizes if size not in wrong]
        fewer = fix(f"Remove the preferred sizes {show(wrong)}", batcher.set_dims(kept, "preferred_batch_size"))
        more = setting(config, "max_batch_size", max(wrong))
        related = (Related(config.place("max_batch_size"), "the limit"),) if config.get("max_batch_size") else ()
        yield invalid(message, batcher.place("preferred_batch_size"), fewer, more)._replace(related=related)


def _controls(config: Message) -> Iterator[Diagnostic]:
    seen = set()
    for control in controls(config):
        message = control.message
        kind, flags = message.value("kind"), list(filter(message.all, FLAGS))
        if kind is None:
            continue
        if kind in seen:
            yield invalid(f"Only one control can be {kind}", message.place("kind"))
        elif kind == CORRID and (flags or control.type not in (None, *_ID_TYPES)):
            said = f"{kind} takes a data_type, and no values: one of {', '.join(_ID_TYPES)}"
            yield invalid(said, message.place(control.field))
        elif kind != CORRID and len(flags) != 1:
            yield invalid(f"{kind} needs exactly one of {', '.join(FLAGS)}", message.place(*flags[1:]))
        elif kind != CORRID and (values := message.dims(flags[0])) and len(values) != 2:
            yield invalid(f"{flags[0]} needs 2 values, but has {len(values)}", message.place(flags[0]))
        seen.add(kind)


def _initial_states(state: Message) -> Iterator[Diagnostic]:
    dtype, dims = state.value("data_type"), state.dims()
    for initial in state.parts("initial_state"):
        own_type, own = initial.value("data_type"), initial.dims()
        if dtype and own_type and dtype != own_type:
            message = f"An initial_state needs the type of its state, {dtype}, but has {own_type}"
            yield invalid(message, initial.place("data_type"), setting(initial, "data_type", dtype))
        if own and (-1 in own or (dims and not agree(dims, own))):
            message = f"An initial_state needs the dims of its state, with a size for each -1, but has {show(own)}"
            yield invalid(message, initial.place("dims"), setting_dims(initial, dims or own))


def _batch_tensors(config: Message) -> Iterator[Diagnostic]:
    for part in config.parts("batch_input"):
        if part.value("data_type") not in (None, "TYPE_INT32", "TYPE_FP32"):
            drafts = (setting(part, "data_type", dtype) for dtype in ("TYPE_INT32", "TYPE_FP32"))
            yield invalid("A batch_input must be TYPE_INT32 or TYPE_FP32", part.place("data_type"), *drafts)
    for field in ("batch_input", "batch_output"):
        for part in config.parts(field):
            if len(part.all("source_input")) != 1:
                yield invalid(f"A {field} needs exactly one source_input", part.place("source_input"))
            yield from _references(config, part, "source_input", "input")
            if field == "batch_output":
                yield from _references(config, part, "target_name", "output")


def _references(config: Message, part: Message, field: str, side: str) -> Iterator[Diagnostic]:
    names = [entry.name for entry in entries(config, side)]
    for at, name in zip(part.all(field), part.values(field), strict=True):
        if name is not None and name not in names and None not in names and not config.is_hidden(side):
            near = closest(name, filter(None, names))
            drafts = [fix(f"Change to '{near}'", part.replace(at, quote(near)))] if near else []
            yield invalid(f"The config has no {side} '{name}'{did_you_mean(near)}", at.place, *drafts)
