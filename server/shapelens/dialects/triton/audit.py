"""All that is said of a config, in the order in which one fault hides the next."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from shapelens.dialects.triton.ensemble import step_faults, unused_faults
from shapelens.dialects.triton.entries import SIDES, Entry, entries, entry_fault
from shapelens.dialects.triton.folders import ONNX, Folder, folder_faults, own_folder
from shapelens.dialects.triton.members import Member, steps
from shapelens.dialects.triton.message import Message
from shapelens.dialects.triton.platforms import platform_faults
from shapelens.dialects.triton.reading import reworded, top_level_faults
from shapelens.dialects.triton.requests import request_faults
from shapelens.dialects.triton.saying import fix, unchecked
from shapelens.dialects.triton.scheduling import scheduling_faults
from shapelens.dialects.triton.served import Served
from shapelens.dialects.triton.signature import batch_limit, entry_text, unlisted
from shapelens.dialects.triton.templates import Placeholder, placeholders
from shapelens.dialects.triton.uses import use_faults
from shapelens.dialects.triton.warmup import warmup_faults
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.graph.files import Neighbours
from shapelens.syntax.document import Document
from shapelens.syntax.proto.literals import quote
from shapelens.syntax.tree import Place

_WIRING = ("undefined-name", "duplicate-name", "cycle")


def audit(document: Document, files: Neighbours, found: Sequence[Diagnostic]) -> list[Diagnostic]:
    config, holes = Message.of(document), sorted([*placeholders(document.buffer.text), *_bare_holes(document, found)])

    def place(start: int, end: int) -> Place:
        block = document.blocks[document.index_at(start)]
        return Place(block, start - document.start(block), min(end - document.start(block), block.size))

    def meets_hole(span: tuple[int, int]) -> bool:
        return any(hole.start <= span[1] and span[0] <= hole.end for hole in holes)

    unparsed = [document.span(said.place) for said in found if said.code == "syntax-error"]
    for start, end, is_value in holes:
        if not is_value or any(start <= last and first <= end for first, last in unparsed):
            return [unchecked("This placeholder may stand for any fields, so nothing is checked", place(start, end))]
    said = [
        reworded(one, config, document)
        for one in found
        if one.code not in (*_WIRING, "empty-file") and not meets_hole(document.span(one.place))
    ]
    said += top_level_faults(config, document)
    folder = Folder(config, files, own_folder(files))
    if (files.name(".") or "").isdecimal() and not folder.versions:
        said.append(
            unchecked("Triton reads no config in a version folder, so only its fields are checked", config.place())
        )
    elif not _has_error(said):
        said += [*folder_faults(folder), *_faults(folder), *_offer(folder)]
        if steps(config) and _is_wired_plainly(config):
            said += _wiring_faults(config, [one for one in found if one.code in _WIRING], said)
    if holes:
        more = f" and {len(holes) - 1} more are" if len(holes) > 1 else " is"
        said.append(unchecked(f"This placeholder{more} taken as unknown", place(*holes[0][:2])))

    def spares_holes(draft: Fix) -> bool:
        return not any(meets_hole(document.span(edit.place)) for edit in draft.edits)

    return [one._replace(drafts=tuple(filter(spares_holes, one.drafts))) if one.drafts else one for one in said]


def _bare_holes(document: Document, found: Sequence[Diagnostic]) -> Iterator[Placeholder]:
    """Scripts also replace a plain word in capitals, where a number belongs."""
    for said in found:
        if said.code == "invalid-value" and said.replacement is None:
            span = document.span(said.place)
            if re.fullmatch("(?!TYPE_|KIND_)[A-Z][A-Z0-9_]{2,}", document.buffer.slice(*span)):
                yield Placeholder(*span, is_value=True)


def _has_error(said: Sequence[Diagnostic]) -> bool:
    return any(one.severity == "error" for one in said)


def _faults(folder: Folder, is_member: bool = False) -> list[Diagnostic]:
    config = folder.config
    said = [*platform_faults(config), *scheduling_faults(config)]
    models = [Served(config, path, model) for path, model in folder.readable.items()]
    sound: list[Entry] = []
    for entry in (entry for side in SIDES for entry in entries(config, side)):
        if fault := entry_fault(entry, folder.limit, folder.backend):
            said.append(fault._replace(drafts=(*(models[0].rewrites(entry) if models else ()), *fault.drafts)))
        else:
            sound.append(entry)
    if (config.value("max_batch_size") or 0) >= 0:
        # Versions are mostly alike, so the first with a fault speaks for all.
        said += next(filter(None, (list(model.faults(sound)) for model in models)), [])
    agreed = [entry for entry in sound if not any(_is_inside(one.place, entry) for one in said)]
    said += warmup_faults(config, agreed)
    said += step_faults(folder)
    said += use_faults(folder, sound, lambda member: not is_member and _is_faulty(member))
    if not (is_member or _has_error(said)):
        said += next(filter(None, (list(request_faults(folder, *pair)) for pair in folder.readable.items())), [])
    return said


def _is_inside(place: Place, entry: Entry) -> bool:
    at = entry.message.at
    return at is not None and at.block is place.block and at.start <= place.start < at.place.end


def _is_faulty(member: Member) -> bool:
    return _has_error(_faults(member.folder, is_member=True))


def _is_wired_plainly(config: Message) -> bool:
    """Whether no placeholder hides the name of a tensor."""
    maps = [(step, f"{side}_map") for step in steps(config) for side in SIDES]
    names = [pair.value("value") for step, field in maps for pair in step.parts(field)]
    names += [entry.name for side in SIDES for entry in entries(config, side)]
    lists = [*maps, (config.part("ensemble_scheduling"), "step"), *((config, side) for side in SIDES)]
    return None not in names and not any(message.is_hidden(field) for message, field in lists)


def _wiring_faults(config: Message, wiring: list[Diagnostic], said: Sequence[Diagnostic]) -> list[Diagnostic]:
    """A wrong key or a wrong name also leaves tensors unwritten or unread."""
    if any(one.code == "cycle" or any(d.title.startswith("Swap") for d in one.drafts) for one in said):
        return []
    return wiring or ([] if _has_error(said) else list(unused_faults(config)))


def _offer(folder: Folder) -> Iterator[Diagnostic]:
    """An empty config can be written from its model."""
    config = folder.config
    for path, model in list(folder.readable.items())[: not config.fields]:
        limit, name = batch_limit(config, model) or 0, folder.files.name(folder.path)
        lines = [f"name: {quote(name or '')}", f"backend: {quote(ONNX)}", f"max_batch_size: {limit}"]
        for side in SIDES:
            wanted = unlisted(config, model, side).items()
            lines += [entry_text(tensor, one, limit > 0) for tensor, one in wanted if one.can_be_written]
        draft = fix(f"Write the config from {path}", config.add("\n".join(lines)))
        message = f"This config is empty, so Triton makes one up from {path}"
        yield Diagnostic("empty-file", "warning", message, config.place(), drafts=(draft,))
