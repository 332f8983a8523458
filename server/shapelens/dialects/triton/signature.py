"""A model's inputs and outputs as Triton hears of them from ONNX Runtime, and as a config would state them."""

from __future__ import annotations

from typing import NamedTuple

from shapelens.dialects.triton.entries import entries
from shapelens.dialects.triton.message import Dims, Message, show
from shapelens.dialects.triton.schema import TYPE_NAMES
from shapelens.graph.files import Digest, Terminal
from shapelens.syntax.proto.literals import quote

FILLED_IN_BATCH = 4
Readings = tuple[int, ...]  # what ONNX Runtime may make of a dim, the likeliest first; empty if there is no telling


class Wanted(NamedTuple):
    side: str
    type: str | None
    shape: tuple[Readings, ...] | None
    may_lack_rank: bool = False  # Triton then takes it for a scalar
    has_default: bool = False

    @property
    def likely(self) -> list[int]:
        return [readings[0] if readings else -1 for readings in self.shape or ()]

    @property
    def can_batch(self) -> bool | None:
        if self.shape is None or self.may_lack_rank:
            return None
        first = self.shape[0] if self.shape else (1,)
        return None if len(first) != 1 else first[0] == -1

    def takes(self, dims: Dims, batches: bool) -> bool:
        """An input may pin a dim that the model leaves open, and an output may not (onnxruntime_utils.cc)."""
        if self.shape is None:
            return True
        if (not self.shape or self.may_lack_rank) and all(dim in (1, None) for dim in dims):
            return True
        full = [-1, *dims] if batches else dims
        return len(full) == len(self.shape) and all(
            dim is None or not readings or dim in readings or (self.side == "input" and -1 in readings)
            for dim, readings in zip(full, self.shape, strict=True)
        )

    def dims(self, batches: bool, written: Dims = ()) -> list[int]:
        """With the sizes that `written` pins, where they may stay."""
        if not self.shape:
            return [1]
        likely, readings = self.likely[batches:], self.shape[batches:]
        own = [*[None] * len(likely), *written][len(written) :]
        fits = [
            bool(dim) and (not seen or dim in seen or (self.side == "input" and -1 in seen))
            for dim, seen in zip(own, readings, strict=True)
        ]
        is_aligned = all(fit or dim is None for dim, fit in zip(own, fits, strict=True))
        keeps = is_aligned or len(written) == len(likely)
        return [dim if dim and fit and keeps else size for dim, fit, size in zip(own, fits, likely, strict=True)]

    def fields(self, name: str, batches: bool) -> list[str]:
        """Of a whole entry."""
        dims = self.dims(batches)
        lines = [f"name: {quote(name)}", f"data_type: {self.type}", f"dims: {show(dims or [1])}"]
        return lines + ["reshape { shape: [] }"] * (not dims)

    @property
    def can_be_written(self) -> bool:
        return self.type is not None and self.shape is not None and not self.has_default


def tensors_of(model: Digest, side: str) -> dict[str, Wanted]:
    if side == "output":
        return {name: _output(terminal) for name, terminal in model.outputs.items()}
    # Before IR version 4 every initializer is listed as an input, and none can be fed.
    can_override = (model.ir_version or 4) >= 4
    return {name: _input(found) for name, found in model.inputs.items() if can_override or not found.has_default}


def _input(found: Terminal) -> Wanted:
    shape = tuple((dim if isinstance(dim, int) else -1,) for dim in found.tensor.shape or ())
    return Wanted("input", TYPE_NAMES.get(found.tensor.dtype or ""), shape, has_default=found.has_default)


def _output(found: Terminal) -> Wanted:
    """ONNX Runtime merges what the file declares with what it infers, and opens the dims on which they differ."""
    stated = found.declared or found.tensor._replace(shape=None)
    dtype, inferred = TYPE_NAMES.get(stated.dtype or found.tensor.dtype or ""), found.tensor.shape
    if stated.shape is None and inferred is None:
        return Wanted("output", dtype, None)
    declared = (None,) * len(inferred or ()) if stated.shape is None else stated.shape
    inferred = (None,) * len(declared) if inferred is None else inferred
    if len(declared) != len(inferred):
        return Wanted("output", dtype, None)
    pairs = [(_size(one), _size(other), other is None) for one, other in zip(declared, inferred, strict=True)]
    differ = any(-1 not in (one, other) and one != other for one, other, _ in pairs)

    def readings(one: int, other: int, is_unknown: bool) -> Readings:
        if is_unknown and one == -1:
            return ()
        merged = (one if one == other else -1) if differ else max(one, other)
        return tuple(dict.fromkeys([merged] if found.is_evident else [one, merged]))

    return Wanted(
        "output", dtype, tuple(readings(*pair) for pair in pairs), stated.shape is None and not found.is_evident
    )


def _size(dim: object) -> int:
    return dim if isinstance(dim, int) else -1


def can_batch(model: Digest) -> bool | None:
    wanted = [*tensors_of(model, "input").values(), *tensors_of(model, "output").values()]
    verdicts = {one.can_batch for one in wanted if not one.has_default}
    return False if False in verdicts else None if None in verdicts else True


def is_completed(config: Message) -> bool:
    """Whether Triton fills in a side from the model."""
    return not (config.all("output") and (config.all("input") or config.all("batch_input")))


def batch_limit(config: Message, model: Digest | None) -> int | None:
    """max_batch_size once Triton has completed the config, which may overrule a written 0."""
    written: int | None = config.value("max_batch_size")
    if written != 0 or not is_completed(config):
        return written
    can = can_batch(model) if model else None
    return None if can is None else FILLED_IN_BATCH * can


def unlisted(config: Message, model: Digest, side: str) -> dict[str, Wanted]:
    """Those that nothing in the config feeds or names."""
    sequence = config.part("sequence_batching")
    taken = {entry.name for entry in entries(config, side)}
    taken.update(state.value(f"{side}_name") for state in sequence.parts("state"))
    if side == "input":
        taken.update(holder.value("name") for holder in sequence.parts("control_input"))
        taken.update(name for part in config.parts("batch_input") for name in part.values("target_name"))
    return {name: one for name, one in tensors_of(model, side).items() if name not in taken and not one.has_default}


def entry_text(name: str, wanted: Wanted, batches: bool) -> str:
    return "\n".join([f"{wanted.side} {{", *(f"  {line}" for line in wanted.fields(name, batches)), "}"])
