"""Nests a graph's nodes in groups, such that no edge leaves a group and comes back to it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import takewhile
from typing import NamedTuple

MAX_DEPTH = 12
FEW = 40  # boxes at the top, which need no groups that the file does not have
CROWD = 20  # boxes at the top
NEARLY_ALL = 0.8
LEAST_RUN = 3
LEAST_BUNDLE = 4

_NUMBER = re.compile(r"[0-9]+")
_WORD_END = re.compile(r"(?<=[^_./])(?:[_./]|\Z)")


class Member(NamedTuple):
    """A node. Its sources are indices of earlier members."""

    name: str
    op: str
    module: tuple[str, ...]
    tensor: str  # the name of its first output, which a layer that works in place shares with the one before
    likeness: Hashable
    sources: Sequence[int]
    stays_out: bool  # of every module, as the graph's inputs and outputs do


@dataclass(eq=False)
class Part:
    """A group, or without `parts` one node, whose label is then the end of its module path that no group shows."""

    label: str
    members: list[int]
    parts: list[Part] = field(default_factory=list)
    repeats: int = 1


def group(members: Sequence[Member], limit: int) -> list[Part]:
    """No group, and not the top, has many more than `limit` parts."""
    nesting = _Nesting(members, _modules(members), "/")
    top = nesting.top()
    if len(top) > FEW:
        by_words = _Nesting(members, [_prefixes(member.tensor) for member in members], None).top()
        # Names such as `Conv_12` tell nothing of the structure, and then their groups are many and small.
        if 3 * len(by_words) <= len(top):
            top = by_words
    return nesting.divided(nesting.with_stretches(nesting.with_bundles(top)), limit)


def _modules(members: Sequence[Member]) -> list[tuple[str, ...]]:
    """A node without a module takes the one that it lies within. Torch names none in a scripted function."""
    before = [member.module for member in members]
    after = before.copy()
    for number, member in enumerate(members):
        if member.sources and not member.module:
            before[number] = before[max(member.sources)]
    for number in reversed(range(len(members))):
        for source in members[number].sources:
            after[source] = members[source].module or after[number]
    shared = (
        takewhile(lambda pair: pair[0] == pair[1], zip(*ends, strict=False)) for ends in zip(before, after, strict=True)
    )
    return [tuple(step for step, _ in steps) for steps in shared]


def _prefixes(name: str) -> tuple[str, ...]:
    return tuple(name[: end.start()].rpartition("/")[2] for end in _WORD_END.finditer(name[:200]))


def _joined(label: str, parts: list[Part], repeats: int = 1) -> Part:
    return Part(label, sorted(member for part in parts for member in part.members), parts, repeats)


class _Nesting:
    def __init__(self, members: Sequence[Member], paths: Sequence[tuple[str, ...]], separator: str | None) -> None:
        """Without a separator, a step of a path holds the words before it, and is a label by itself."""
        self._members = members
        self._paths = [
            () if member.stays_out else path[:MAX_DEPTH] for member, path in zip(members, paths, strict=True)
        ]
        self._separator = separator

    def top(self) -> list[Part]:
        """A group around nearly all operators would tell nothing, so it is taken apart."""
        parts = self._nested(range(len(self._members)), 0)
        most = NEARLY_ALL * sum(not member.stays_out for member in self._members)
        while whole := next((p for p in parts if p.parts and p.repeats == 1 and len(p.members) > most), None):
            parts = self._ordered([part for part in parts if part is not whole] + whole.parts)
        return parts

    def _nested(self, members: Iterable[int], depth: int) -> list[Part]:
        def step(part: Part) -> str | None:
            path = self._paths[part.members[0]]
            return path[depth] if depth < len(path) else None

        leaves = [Part(self._label(self._paths[member][depth:]), [member]) for member in members]
        parts = []
        for run in self._runs(leaves, step):
            if len(run) == 1:
                parts += run
                continue
            label, inner = step(run[0]) or "", self._nested([leaf.members[0] for leaf in run], depth + 1)
            if len(inner) == 1:
                inner[0].label = self._label([label, inner[0].label]) or inner[0].label
            parts.append(inner[0] if len(inner) == 1 else _joined(label, inner))
        return self._with_repeats(self._ordered(parts))

    def _label(self, steps: Sequence[str]) -> str:
        return self._separator.join(steps) if self._separator else ""

    def _with_repeats(self, parts: list[Part]) -> list[Part]:
        """Groups whose names differ by a number, with the same operators and shapes."""

        def likeness(part: Part) -> Hashable:
            if not part.parts or not _NUMBER.search(part.label):
                return None
            held = Counter(self._members[member].likeness for member in part.members)
            return _NUMBER.sub("0", part.label), frozenset(held.items())

        if not any(map(likeness, parts)):
            return parts
        return self._ordered(
            [
                run[0] if len(run) == 1 else _joined(f"{run[0].label} … {run[-1].label}", run, len(run))
                for run in self._runs(parts, likeness, linked=True)
            ]
        )

    def with_bundles(self, parts: list[Part]) -> list[Part]:
        """Gathers numbered inputs, or outputs, such as a decoder's cache. Side by side they would fill the pane."""

        def stem(part: Part) -> Hashable:
            member = self._members[part.members[0]]
            start, *numbered = _NUMBER.split(member.name)
            return (start, bool(member.sources)) if member.stays_out and numbered else None

        if sum(stem(part) is not None for part in parts) < LEAST_BUNDLE:
            return parts
        gathered = []
        for run in self._runs(parts, stem):
            gathered += run if len(run) < LEAST_BUNDLE else [_joined(self._ends(run), run)]
        return self._ordered(gathered)

    def with_stretches(self, parts: list[Part]) -> list[Part]:
        """Gathers the operators that lie between modules, where they would crowd the modules out."""
        if len(parts) <= CROWD or 2 * sum(len(part.members) for part in parts if part.parts) < len(self._members):
            return parts
        gathered = []
        for run in self._runs(parts, lambda part: not (part.parts or self._members[part.members[0]].stays_out) or None):
            ops = [op for op, _ in Counter(self._members[part.members[0]].op for part in run).most_common()]
            gathered += run if len(run) < LEAST_RUN else [_joined(", ".join(ops[:2]) + ", …" * (len(ops) > 2), run)]
        return self._ordered(gathered)

    def divided(self, parts: list[Part], limit: int) -> list[Part]:
        for part in parts:
            part.parts = self.divided(part.parts, limit)
        while len(parts) > limit:
            runs = [parts[start : start + limit] for start in range(0, len(parts), limit)]
            parts = [run[0] if len(run) == 1 else _joined(self._ends(run), run) for run in runs]
        return parts

    def _ends(self, run: list[Part]) -> str:
        return f"{self._members[run[0].members[0]].name} … {self._members[run[-1].members[-1]].name}"

    def _sources(self, parts: list[Part]) -> dict[Part, list[Part]]:
        owners = {member: part for part in parts for member in part.members}
        found = {}
        for part in parts:
            sources = (owners.get(source) for member in part.members for source in self._members[member].sources)
            found[part] = [source for source in dict.fromkeys(sources) if source and source is not part]
        return found

    def _ordered(self, parts: list[Part]) -> list[Part]:
        return list(TopologicalSorter(self._sources(parts)).static_order())

    def _runs(self, parts: list[Part], key: Callable[[Part], Hashable], *, linked: bool = False) -> list[list[Part]]:
        """Each part joins the latest run with its key, unless that closes a cycle. Parts come after their sources.

        With `linked`, a part joins only a run that it reads from.
        """
        runs: list[list[Part]] = []
        users: list[set[int]] = []
        latest: dict[Hashable, int] = {}
        owners: dict[Part, int] = {}
        for part, sources in self._sources(parts).items():
            feeding, name = {owners[source] for source in sources}, key(part)
            run = None if name is None else latest.get(name)
            if run is None or (linked and run not in feeding) or _reaches(users, run, feeding - {run}):
                run = latest[name] = len(runs)
                runs.append([])
                users.append(set())
            runs[run].append(part)
            owners[part] = run
            for source in feeding - {run}:
                users[source].add(run)
        return runs


def _reaches(users: Sequence[set[int]], start: int, goals: set[int]) -> bool:
    found, waiting = {start}, [start] * bool(goals)
    for run in waiting:
        if run in goals:
            return True
        waiting += users[run] - found
        found |= users[run]
    return False
