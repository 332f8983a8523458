"""What the model and the members add to completion, hovers and navigation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from shapelens.dialects.triton.entries import SIDES, entries
from shapelens.dialects.triton.folders import BY_PLATFORM, Folder, own_folder
from shapelens.dialects.triton.graph import FIELD
from shapelens.dialects.triton.members import Member, repository, steps
from shapelens.dialects.triton.message import Message, show
from shapelens.dialects.triton.platforms import BACKENDS
from shapelens.dialects.triton.schema import ROOT
from shapelens.dialects.triton.signature import Wanted, can_batch, entry_text, unlisted
from shapelens.graph.context import FileFacts
from shapelens.graph.files import Elsewhere, Neighbours
from shapelens.graph.spot import Spot, Word
from shapelens.syntax.proto.cursor import Cursor
from shapelens.syntax.tree import At, Block


def _holds(at: At | None, block: Block, offset: int) -> bool:
    return at is not None and at.block is block and at.start <= offset <= at.place.end


def completed(spot: Spot | None, cursor: Cursor, block: Block, text: str, facts: FileFacts) -> Spot | None:
    files = Neighbours(facts)
    folder = Folder(Message(ROOT, facts.facts(FIELD)), files, own_folder(files))
    start, end, path = cursor.start, cursor.end, (*cursor.path, cursor.name)
    if spot and path == (None,) and not cursor.complete:
        return spot._replace(words=[*_entries(folder, SIDES), *spot.words])
    if path in (("input",), ("output",)):
        before = ", " * text[:start].rstrip().endswith("}")
        after = "," * text[end:].lstrip().startswith("{")
        return Spot("value", start, end, list(_entries(folder, [str(cursor.name)], (before, after))))
    if words := _names(folder, path, block, start):
        return Spot("value", start, end, words, "" if cursor.quoted else '"')
    return spot


def _free(folder: Folder, side: str) -> Iterator[tuple[str, Wanted, bool]]:
    """The model's tensors that the config lacks, each with whether a batch dim goes before its dims."""
    for model in list(folder.readable.values())[:1]:
        batches = bool(folder.config.value("max_batch_size")) and can_batch(model) is not False
        yield from ((name, wanted, batches) for name, wanted in unlisted(folder.config, model, side).items())


def _entries(folder: Folder, sides: Sequence[str], commas: tuple[str, str] | None = None) -> Iterator[Word]:
    """With `commas`, as elements of a list."""
    for side in sides:
        for name, wanted, batches in _free(folder, side):
            if wanted.can_be_written:
                body, detail = f"{{ {' '.join(wanted.fields(name, batches))} }}", f"{side} of the model"
                snippet = entry_text(name, wanted, batches).replace("\\", "\\\\").replace("$", "\\$")
                yield Word(body.join(commas), detail) if commas else Word(f"{side} {body}", detail, snippet=snippet)


def _names(folder: Folder, path: tuple[str | None, ...], block: Block, offset: int) -> list[Word]:
    files = folder.files
    if path in (("platform",), ("backend",)):
        return list(map(Word, BY_PLATFORM if path == ("platform",) else BACKENDS))
    if path in (("input", "name"), ("output", "name")):
        return [Word(name, f"{one.type} {show(one.likely)}") for name, one, _ in _free(folder, str(path[0]))]
    if path[-1] == "model_name":
        names = [name[:-1] for name in files.folder(repository(files)) or () if name.endswith("/")]
        return [Word(name) for name in names if name != files.name(folder.path) and not name.startswith(".")]
    if path[-2:] in (("input_map", "key"), ("output_map", "key")):
        for step in steps(folder.config):
            if _holds(step.at, block, offset):
                ports = Member(files, step.value("model_name") or "").ports(str(path[-2]).removesuffix("_map")) or {}
                return [Word(name, f"{port.type} {show(port.dims or [None])}") for name, port in ports.items()]
    return []


def described(name: str, facts: FileFacts) -> Word | None:
    """A member, for the hover on its step."""
    member = Member(Neighbours(facts), name)
    if member.text is None:
        return None
    limit = "" if member.limit is None else f", with max_batch_size {member.limit}"
    sides = (", ".join(member.ports(side) or "?") for side in SIDES)
    return Word(name, "({}) -> ({})".format(*sides), f"Served by {member.folder.backend or 'its backend'}{limit}.")


def in_member(step: Message, offset: int, facts: FileFacts) -> Elsewhere | None:
    """From a step's model_name to the member's config, and from a key to its entry there."""
    member = Member(Neighbours(facts), step.value("model_name") or "")
    if member.text is None or step.at is None:
        return None
    block = step.at.block
    if _holds(step.get("model_name"), block, offset):
        return Elsewhere(member.path, member.text, member.document.span(member.config.place("name")))
    for side in SIDES:
        for pair in step.parts(f"{side}_map"):
            if _holds(pair.get("key"), block, offset):
                found = [entry.message for entry in entries(member.config, side) if entry.name == pair.value("key")]
                place = (found[0] if found else member.config).place("name")
                return Elsewhere(member.path, member.text, member.document.span(place))
    return None
