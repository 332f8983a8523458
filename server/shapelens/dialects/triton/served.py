"""A config against the ONNX model that it serves (onnxruntime.cc in Triton's backend)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.dialects.triton.entries import SIDES, Entry, entries
from shapelens.dialects.triton.message import Message, show
from shapelens.dialects.triton.saying import fix, listed, removing, setting, setting_dims, warning
from shapelens.dialects.triton.scheduling import CORRID, FLAGS, controls
from shapelens.dialects.triton.signature import (
    FILLED_IN_BATCH,
    Wanted,
    batch_limit,
    entry_text,
    is_completed,
    tensors_of,
    unlisted,
)
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.graph.files import Digest
from shapelens.syntax.proto.literals import quote
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.syntax.tree import Edit, Place


def _mismatch(message: str, place: Place, *drafts: Fix) -> Diagnostic:
    return Diagnostic("model-mismatch", "error", message, place, drafts=drafts)


class Served:
    def __init__(self, config: Message, path: str, model: Digest) -> None:
        self._config = config
        self._path = path
        self._model = model
        self._wanted = {side: tensors_of(model, side) for side in SIDES}
        self._limit = batch_limit(config, model)
        self._batches = (self._limit or 0) > 0
        self._scattered = {name for part in config.parts("batch_output") for name in part.values("target_name")}

    def faults(self, sound: Sequence[Entry]) -> Iterator[Diagnostic]:
        """`sound` are the entries that nothing is wrong with by themselves."""
        for name, output in self._model.outputs.items():
            if not output.is_tensor:
                message = f"Triton serves only tensors, but the output '{name}' of {self._path} is none"
                yield _mismatch(message, self._config.place("platform", "backend"))
                return
        unbatchable = self._unbatchable(sound)
        strangers = [*self._strangers(sound), *self._control_faults()]
        yield from unbatchable + strangers
        for entry in sound:
            if wanted := self._wanted[entry.side].get(entry.name or ""):
                yield from self._type_faults(entry, wanted)
                yield from () if unbatchable else self._shape_faults(entry, wanted)
        if not strangers and not (self._batches and any(entry.is_optional for entry in sound)):
            yield from self._count_faults()

    def rewrites(self, entry: Entry) -> list[Fix]:
        """Drafts that make an entry say what the model has."""
        wanted = self._wanted[entry.side].get(entry.name or "")
        if wanted is None:
            return []
        retyped = [setting(entry.message, "data_type", wanted.type)] if wanted.type else []
        return retyped + self._reshapings(entry, wanted, self._batches)

    def _reshapings(self, entry: Entry, wanted: Wanted, batches: bool) -> list[Fix]:
        message, dims = entry.message, wanted.dims(batches, entry.shape or ())
        if wanted.shape is None or entry.dims is None:
            return []
        if not dims:
            empty = message.part("reshape")
            edits = empty.set_dims([], "shape") if empty.at else message.add("reshape { shape: [] }", after="dims")
            return [fix("Set dims: [1] with an empty reshape", message.set_dims([1]), edits)]
        if not message.get("reshape"):
            return [setting_dims(message, dims)]
        if wanted.takes(entry.dims, batches):
            return [removing(message, "reshape")]
        return [
            fix(f"Reshape to {show(dims)}", message.part("reshape").set_dims(dims, "shape")),
            fix(f"Set dims: {show(dims)}, without a reshape", message.set_dims(dims), message.unset("reshape")),
        ]

    def _is_compared(self, entry: Entry) -> bool:
        if entry.side == "output":
            return entry.name not in self._scattered
        return entry.message.value("allow_ragged_batch") in (0, False)

    def _unbatchable(self, sound: Sequence[Entry]) -> list[Diagnostic]:
        """One diagnostic, since max_batch_size is the one mistake."""
        config = self._config
        known = [(e, w) for e in sound if self._is_compared(e) and (w := self._wanted[e.side].get(e.name or ""))]
        fixed = [(e.name, w) for e, w in known if w.shape and w.can_batch is False and not w.has_default]
        if is_completed(config):
            every = (pair for side in SIDES for pair in self._wanted[side].items())
            fixed = [(name, w) for name, w in every if w.can_batch is False and not w.has_default]
        if not (self._batches and fixed):
            return []
        name, wanted = fixed[0]
        message = f"Batching needs an open first dim, but {self._path} has {show(wanted.likely)} for '{name}'"
        edits: list[Edit] = config.set("max_batch_size", "0")
        edits += config.part("dynamic_batching").unset("preferred_batch_size")
        for entry, one in known:
            if entry.shape is not None and not one.takes(entry.shape, False):
                edits += [edit for draft in self._reshapings(entry, one, False)[-1:] for edit in draft.edits]
        fault = _mismatch(
            f"{message}; `shapelens resize` can open it",
            config.place("max_batch_size"),
            fix("Turn batching off, and give each tensor its full shape", edits),
        )
        at_fault = [entry for entry, one in known if one.shape and one.can_batch is False][:3]
        related = (Related(e.message.place(e.shape_field), f"the first dim of {e} is fixed") for e in at_fault)
        return [fault._replace(related=tuple(related))]

    def _strangers(self, sound: Sequence[Entry]) -> Iterator[Diagnostic]:
        for entry in sound:
            if entry.name and entry.name not in self._wanted[entry.side]:
                fault = self._stranger(entry.message, entry.side, entry.name)
                assert entry.message.at
                removal = fix(f"Remove {entry}", self._config.remove(entry.message.at))
                # Removing is for an entry too many, not for one whose right name is in doubt.
                keeps = fault.drafts and (entry.side == "input" or closest(entry.name, self._wanted[entry.side]))
                yield fault._replace(drafts=(*fault.drafts, *[removal] * (not keeps)))

    def _stranger(self, message: Message, side: str, name: str) -> Diagnostic:
        free = list(unlisted(self._config, self._model, side))
        near = closest(name, free)
        hint = did_you_mean(near) or f"; it has {listed(n for n, w in self._wanted[side].items() if not w.has_default)}"
        drafts = (setting(message, "name", quote(other)) for other in ([near] if near else free[:5]))
        return _mismatch(f"{self._path} has no {side} '{name}'{hint}", message.place("name"), *drafts)

    def _type_faults(self, entry: Entry, wanted: Wanted) -> Iterator[Diagnostic]:
        if entry.type and wanted.type and entry.type != wanted.type:
            message = f"{self._path} has {wanted.type} for {entry}, but the config says {entry.type}"
            yield _mismatch(message, entry.message.place("data_type"), setting(entry.message, "data_type", wanted.type))

    def _shape_faults(self, entry: Entry, wanted: Wanted) -> Iterator[Diagnostic]:
        message, shape, batches = entry.message, entry.shape, self._batches
        has = f"{self._path} has {show(wanted.likely)} for {entry}"
        if entry.is_optional and batches:
            said = f"ONNX Runtime's backend takes no optional input with batching, but {entry} is one"
            yield _mismatch(said, message.place("optional"), removing(message, "optional"))
        elif entry.side == "input" and message.value("allow_ragged_batch") and wanted.likely != [-1]:
            said = f"A ragged input must be [-1] in the model, but {has}"
            yield _mismatch(said, message.place("allow_ragged_batch"), removing(message, "allow_ragged_batch"))
        elif shape is None or not self._is_compared(entry):
            return
        elif self._limit is None:
            if not (wanted.takes(shape, False) or wanted.takes(shape, True)):
                said = f"{has}, which {show(shape)} fits neither with batching nor without"
                yield _mismatch(said, message.place(entry.shape_field))
        elif not wanted.takes(shape, batches):
            drafts = self._reshapings(entry, wanted, batches)
            if entry.side == "input" and wanted.likely == [-1] and self._feeds_batch_input(entry):
                drafts.insert(0, setting(message, "allow_ragged_batch", "true"))
            if wanted.takes(shape, not batches):
                drafts.append(setting(self._config, "max_batch_size", 0 if batches else FILLED_IN_BATCH))
            said = f"{has}, but the config says {show([-1, *shape] if batches else shape)}{self._why(entry, wanted)}"
            fault = _mismatch(said, message.place(entry.shape_field), *drafts)
            related = Related(self._config.place("max_batch_size"), "this decides whether a batch dim comes first")
            yield fault._replace(related=(related,) if len(shape) + batches != len(wanted.likely) else ())

    def _feeds_batch_input(self, entry: Entry) -> bool:
        return any(entry.name in part.values("source_input") for part in self._config.parts("batch_input"))

    def _why(self, entry: Entry, wanted: Wanted) -> str:
        shape = entry.shape or ()
        if not wanted.shape:
            return ": a scalar, or a tensor of unknown rank, takes only dims of 1"
        if len(shape) + self._batches == len(wanted.shape):
            pins = entry.side == "output" and wanted._replace(side="input").takes(shape, self._batches)
            return ": an output cannot pin a dim that the model leaves open" * pins
        if self._batches and self._limit != self._config.value("max_batch_size"):
            return f": with its inputs or outputs left out, Triton sets max_batch_size to {self._limit}"
        return f": max_batch_size puts a batch dim before {show(shape)}" * self._batches

    def _control_faults(self) -> Iterator[Diagnostic]:
        for control in controls(self._config):
            name, message = control.holder.value("name"), control.message
            wanted = self._wanted["input"].get(name)
            if wanted is None:
                yield from [self._stranger(control.holder, "input", name)] if name else ()
            elif self._limit is not None and wanted.likely[self._batches :] != [1]:
                said = f"A control must be [1] after any batch dim, but {self._path} has {show(wanted.likely)}"
                yield _mismatch(f"{said} for '{name}'", control.holder.place("name"))
            elif control.type and wanted.type and control.type != wanted.type:
                drafts = [setting(message, "data_type", wanted.type)]
                if message.value("kind") != CORRID:
                    values = {flag: "[false, true]" if "bool" in flag else "[0, 1]" for flag in FLAGS}
                    texts = [f"{flag}: {values[flag]}" for flag, dtype in FLAGS.items() if dtype == wanted.type]
                    drafts = [fix(f"Change to {text}", [Edit(message.place(control.field), text)]) for text in texts]
                said = f"{self._path} has {wanted.type} for the control '{name}', but the config gives {control.type}"
                yield _mismatch(said, message.place(control.field), *drafts)

    def _count_faults(self) -> Iterator[Diagnostic]:
        """Triton only counts the inputs, so a wrong name of a state or a batch input shows at the first request."""
        config, inputs = self._config, entries(self._config, "input")
        sequence = config.part("sequence_batching")
        states, made = sequence.parts("state"), config.parts("batch_input")
        hidden = map(config.is_hidden, ("input", "batch_input", "sequence_batching"))
        if not (inputs or made) or any(hidden) or any(e.is_optional is None or not e.name for e in inputs):
            return
        fed = sum(not entry.is_optional for entry in inputs) + len(made) + len(controls(config)) + len(states)
        needed = sum(not wanted.has_default for wanted in self._wanted["input"].values())
        missing = unlisted(config, self._model, "input")
        count = f"{self._path} takes {needed} input{'s' * (needed != 1)}, but the config gives {fed}"
        faults = list(self._miscounted(inputs, states, count)) if fed != needed else []
        if fed != needed and not faults:
            texts = [entry_text(name, one, self._batches) for name, one in missing.items() if one.can_be_written]
            is_known = texts and self._limit is not None
            drafts = [fix(f"Add {listed(missing)}", config.add("\n".join(texts), after="input"))] if is_known else []
            fault = _mismatch(count + f": it lacks {listed(missing)}" * bool(missing), config.place("input"), *drafts)
            others = [name for name in ("sequence_batching", "batch_input") if config.get(name)]
            faults = [fault._replace(related=tuple(Related(config.place(name), "these count too") for name in others))]
        if missing and not faults:
            message = f"Nothing in the config feeds {listed(missing)} of {self._path}, so requests fail"
            faults = [warning(_mismatch(message, config.place("sequence_batching", "batch_input", "input")))]
        yield from faults

    def _miscounted(self, inputs: Sequence[Entry], states: Sequence[Message], count: str) -> Iterator[Diagnostic]:
        taken = {state.value("input_name") for state in states}
        taken.update(control.holder.value("name") for control in controls(self._config))
        taken.update(name for part in self._config.parts("batch_input") for name in part.values("target_name"))
        for entry in inputs:
            message, wanted = entry.message, self._wanted["input"].get(entry.name or "")
            assert message.at
            removal = fix(f"Remove {entry}", self._config.remove(message.at))
            if entry.name in taken:
                yield _mismatch(f"{count}: '{entry.name}' is fed twice", message.place("name"), removal)
            elif wanted and entry.is_optional and not wanted.has_default:
                said = f"{count}: '{entry.name}' has no default, so it cannot be optional"
                yield _mismatch(said, message.place("optional"), removing(message, "optional"))
            elif wanted and wanted.has_default and not entry.is_optional:
                said = f"{count}: '{entry.name}' is an initializer, so it must be optional or left out"
                yield _mismatch(said, message.place("name"), removal, setting(message, "optional", "true"))
            taken.add(entry.name)
