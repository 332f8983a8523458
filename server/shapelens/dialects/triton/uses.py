"""The uses of one tensor of an ensemble must agree. Triton compares each with the first (ensemble_utils.cc)."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from shapelens.dialects.triton.ensemble import called, disagreement
from shapelens.dialects.triton.entries import Entry, agree
from shapelens.dialects.triton.folders import Folder
from shapelens.dialects.triton.members import Member
from shapelens.dialects.triton.message import Dims, Message, show
from shapelens.dialects.triton.saying import setting, setting_dims, warning
from shapelens.graph.diagnostic import Diagnostic, Related
from shapelens.syntax.tree import Place


class _Use(NamedTuple):
    words: str
    type: str | None
    dims: Dims | None
    limit: int | None
    message: Message  # the ensemble's own entry, or a pair of a step's map
    member: Member | None = None

    def place(self, field: str) -> Place:
        return self.message.place("value" if self.member else field)

    def fulls(self) -> list[Dims]:
        """With the batch dim, in each way that it may be."""
        ways = (False, True) if self.limit is None else (self.limit > 0,)
        return [[*[-1] * batches, *(self.dims or ())] for batches in ways]


def use_faults(folder: Folder, sound: Sequence[Entry], is_faulty: Callable[[Member], bool]) -> Iterator[Diagnostic]:
    limit = folder.config.value("max_batch_size")
    first = {e.name: _Use(f"the ensemble's {e}", e.type, e.shape, limit, e.message) for e in reversed(sound)}
    told: set[str] = set()
    for step, member in called(folder):
        for side in ("input", "output"):
            ports = member.ports(side) or {}
            for pair in step.parts(f"{side}_map"):
                key, name = pair.value("key"), pair.value("value")
                if key not in ports or not name or name in told:
                    continue
                words = f"the {side} '{key}' of '{member.name}'"
                use = _Use(words, ports[key].type, ports[key].dims, member.limit, pair, member)
                other = first.setdefault(name, use)
                for fault in _faults(name, other, use):
                    told.add(name)
                    yield _blamed(fault, [one.member for one in (other, use) if one.member], is_faulty)


def _blamed(fault: Diagnostic, members: list[Member], is_faulty: Callable[[Member], bool]) -> Diagnostic:
    """A member's own error is the likelier mistake, and a fix here would copy it."""
    for member in filter(is_faulty, members):
        return warning(fault)._replace(message=f"{fault.message}. First mend the errors in {member.path}", drafts=())
    return fault


def _faults(name: str, first: _Use, use: _Use) -> Iterator[Diagnostic]:
    def fault(field: str, one: object, other: object) -> Diagnostic:
        said = disagreement(f"'{name}' is {one} as {first.words}, but {other} as {use.words}", first.place(field))
        return said._replace(
            related=(Related(use.place(field), f"{other} here"),), node=use.member.name if use.member else None
        )

    is_own = first.member is None
    if first.type and use.type and first.type != use.type:
        drafts = (setting(first.message, "data_type", use.type),) if is_own else ()
        yield fault("data_type", first.type, use.type)._replace(drafts=drafts)
    if first.dims is None or use.dims is None or agree(first.dims, use.dims):
        return
    if not any(agree(one, other) for one in first.fulls() for other in use.fulls()):
        full = use.fulls()[0]
        dims = full[1:] if first.limit and len(full) > 1 else full
        drafts = (setting_dims(first.message, dims),) if is_own and None not in (*dims, first.limit, use.limit) else ()
        yield fault("dims", show(first.fulls()[0]), show(full))._replace(drafts=drafts)
