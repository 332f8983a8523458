"""An ensemble's steps against the members that they call (ensemble_utils.cc). The engine checks the wiring."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from shapelens.dialects.triton.entries import entries
from shapelens.dialects.triton.folders import Folder
from shapelens.dialects.triton.members import Member, repository, steps
from shapelens.dialects.triton.message import Message
from shapelens.dialects.triton.saying import fix, invalid, listed, setting, unchecked, warning
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.syntax.proto.literals import quote
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.syntax.tree import Place

_MOST_MEMBERS = 200  # that the search for a ring reads


def disagreement(message: str, place: Place, *drafts: Fix) -> Diagnostic:
    return Diagnostic("ensemble-mismatch", "error", message, place, drafts=drafts)


def called(folder: Folder) -> list[tuple[Message, Member]]:
    named = ((step, step.value("model_name")) for step in steps(folder.config))
    return [(step, Member(folder.files, name)) for step, name in named if name]


def step_faults(folder: Folder) -> Iterator[Diagnostic]:
    config, calls = folder.config, called(folder)
    scheduling = config.part("ensemble_scheduling")
    if scheduling.at and not scheduling.all("step"):
        yield invalid("An ensemble needs a step", scheduling.place())
    for step in steps(config):
        if absent := [name for name in ("model_name", "input_map", "output_map") if not step.all(name)]:
            yield invalid(f"A step needs {' and '.join(absent)}", step.place("model_name"))
    for step, member in calls:
        if ring := _ring(folder, member):
            message = f"An ensemble cannot contain itself: {' -> '.join(ring)}"
            yield Diagnostic("cycle", "error", message, step.place("model_name"))
            continue
        yield from _presence_faults(folder, step, member, [other for _, other in calls])
        yield from _version_faults(step, member)
        for side in ("input", "output"):
            yield from _key_faults(step, member, side)
    limit = config.value("max_batch_size") or 0
    if small := [(member.limit, member.name, step) for step, member in calls if 0 < (member.limit or 0) < limit]:
        least, name, step = min(small, key=lambda found: found[0] or 0)
        message = f"The ensemble allows batches of {limit}, but its member '{name}' only of {least}"
        fault = disagreement(message, config.place("max_batch_size"), setting(config, "max_batch_size", least))
        yield fault._replace(related=(Related(step.place("model_name"), f"'{name}' is called here"),))
    if calls and not folder.versions and all(member.folder.is_stocked for _, member in calls):
        message = "An ensemble needs a version folder too, such as an empty 1/; git keeps one only with a file in it"
        yield Diagnostic("missing-file", "warning", message, config.place("platform"))


def _ring(folder: Folder, first: Member) -> list[str]:
    own = folder.files.name(folder.path)
    if own is None or folder.config.value("name") not in ("", own):
        return []
    ways, seen = [[own, first.name]], {first.name}
    for way in islice(ways, _MOST_MEMBERS):
        if way[-1] == own:
            return way
        names = {step.value("model_name") for step in steps(Member(folder.files, way[-1]).config)} - seen - {None}
        seen |= names
        ways += [[*way, name] for name in sorted(names)]
    return []


def _presence_faults(folder: Folder, step: Message, member: Member, members: list[Member]) -> Iterator[Diagnostic]:
    files, place = folder.files, step.place("model_name")
    if files.kind(member.folder.path) == "absent":
        used = {files.name(folder.path), *(other.name for other in members)}
        siblings = [name[:-1] for name in files.folder(repository(files)) or () if name.endswith("/")]
        near = closest(member.name, [name for name in siblings if name not in used])
        others = [other for other in members if other.name != member.name]
        # A server may be given several repositories, so only a slip in one that is otherwise whole is sure.
        if near and folder.versions and all(one.folder.versions for one in (*others, Member(files, near))):
            message = f"There is no model '{member.name}' beside the ensemble{did_you_mean(near)}"
            yield Diagnostic(
                "missing-file", "error", message, place, drafts=(setting(step, "model_name", quote(near)),)
            )
        else:
            yield unchecked(f"'{member.name}' is not beside the ensemble, so this step is not checked", place)
    elif member.ports("input") is None or member.ports("output") is None:
        yield unchecked(f"The tensors of '{member.name}' are not all known, so this step is not fully checked", place)


def _version_faults(step: Message, member: Member) -> Iterator[Diagnostic]:
    version, folder = step.value("model_version"), member.folder
    if version in (None, -1) or version in folder.loaded or (step.get("model_version") and not folder.loaded):
        return
    message = f"'{member.name}' loads no version {version}"
    if not step.get("model_version"):
        message = f"A step without model_version asks for version 0 of '{member.name}'"
    edits = (
        step.set("model_version", "-1") if step.get("model_version") else step.add("model_version: -1", "model_name")
    )
    place = step.place("model_version", "model_name")
    fault = disagreement(f"{message}; -1 is the latest", place, fix("Set model_version: -1", edits))
    yield fault if folder.loaded and member.is_legible else warning(fault)


def _key_faults(step: Message, member: Member, side: str) -> Iterator[Diagnostic]:
    ports, pairs = member.ports(side), step.parts(f"{side}_map")
    keys = [pair.value("key") for pair in pairs]
    if ports is None or None in keys or step.is_hidden(f"{side}_map"):
        return
    free = [name for name in ports if name not in keys]
    wrong = [(pair, key) for pair, key in zip(pairs, keys, strict=True) if key not in ports]
    for pair, key in wrong:
        value, near = pair.value("value"), closest(key, free)
        drafts = [setting(pair, "key", quote(name)) for name in ([near] if near else free[:3])]
        hint = did_you_mean(near) or f"; it has {listed(ports)}"
        if value in free:
            drafts.insert(0, fix("Swap key and value", pair.set("key", quote(value)), pair.set("value", quote(key))))
            hint = "; the key is the member's tensor, and the value the ensemble's"
        yield disagreement(f"'{member.name}' has no {side} '{key}'{hint}", pair.place("key"), *drafts)
    needed = [name for name in free if ports[name].is_optional in (0, False)]
    if side == "input" and needed and pairs and not wrong:
        yield disagreement(f"This step gives '{member.name}' nothing for {listed(needed)}", step.place("model_name"))


def unused_faults(config: Message) -> Iterator[Diagnostic]:
    """Each tensor must be read, or be an output."""
    pairs = {
        side: [pair for step in steps(config) for pair in step.parts(f"{side}_map")] for side in ("input", "output")
    }
    read = {pair.value("value") for pair in pairs["input"]} | {entry.name for entry in entries(config, "output")}
    for entry in entries(config, "input"):
        if entry.name not in read and entry.message.at:
            removal = fix(f"Remove {entry}", config.remove(entry.message.at))
            yield invalid(f"No step reads the ensemble's {entry}", entry.message.place("name"), removal)
    for pair in pairs["output"]:
        if (name := pair.value("value")) not in read and pair.at:
            removal = fix(f"Remove the mapping to '{name}'", pair.remove(pair.at))
            yield invalid(f"No step reads '{name}', and it is no output of the ensemble", pair.place("value"), removal)
