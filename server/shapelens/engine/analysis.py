"""One file, kept analysed as it is edited."""

from __future__ import annotations

import gc
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from shapelens.config.options import Options
from shapelens.dialects.detect import detect
from shapelens.engine import overrides
from shapelens.engine.body_edit import edit_body
from shapelens.engine.bugs import apology, log_bug
from shapelens.engine.cell import Cell
from shapelens.engine.environment import Environment
from shapelens.engine.findings import MAX_NODE_FAULTS, Finding, scope_findings
from shapelens.engine.reads import Reads
from shapelens.engine.scope import BATCH, Scope
from shapelens.engine.silence import Silence, regraded
from shapelens.engine.site import Site
from shapelens.engine.view import Call
from shapelens.graph.diagnostic import Diagnostic, from_parse_error
from shapelens.graph.dialect import Dialect
from shapelens.graph.files import Files, Question
from shapelens.graph.model import Fact, Graph, Item, Node, Record, Role
from shapelens.syntax.document import LOOKAHEAD, Document
from shapelens.syntax.tree import Block, Place
from shapelens.text.buffer import Buffer
from shapelens.text.edits import difference

MAX_DIAGNOSTICS = 500
_MEMBERS = (Node, Record)


class _Revision(NamedTuple):
    buffer: Buffer
    start: int
    end: int


def read(dialect: Dialect, block: Block, options: Options) -> Sequence[Item]:
    """A block's items, with its syntax errors, and a node for each function that can stand alone."""
    items: list[Item] = (
        [from_parse_error(block, parse_error) for parse_error in block.parse_errors] if block.parse_errors else []
    )
    if block.field is None:
        return items
    try:
        items += _with_rules(dialect, dialect.read(block), options) if options.operators else dialect.read(block)
    except Exception as error:
        log_bug("reading a block")
        message = f"shapelens could not read this because of a bug ({type(error).__name__}: {error})"
        place = Place(block, block.field_start, block.field_start + len(block.field.name))
        items.append(Diagnostic("internal-error", "information", message, place))
    for item in items:
        if isinstance(item, Fact) and isinstance(item.value, Graph) and item.value.standalone:
            graph = item.value
            items.append(Node(graph.at, "", graph.name, (), (), {}, role=Role.DEFINITION, bodies=(graph,)))
    return items


def _with_rules(dialect: Dialect, items: Sequence[Item], options: Options) -> Sequence[Item]:
    from shapelens.custom.nodes import with_custom_rules

    return with_custom_rules(dialect, items, dict(options.operators))


class Analysis:
    """`edit` changes `buffer` at once and only queues the rest, which `work` or `settle` then does.

    All else may be read only while the analysis is `settled`, and what it gives is void after the next edit.
    """

    def __init__(
        self, text: str, filename: str = "", options: Options | None = None, files: Files | None = None
    ) -> None:
        """Without `files`, nothing is known of any other file."""
        self.reads = Reads(files)
        self._outdated: set[Question] = set()
        self.filename = filename
        self.options = options or Options()
        self.buffer = Buffer(text)
        self.version = 0  # counts edits, and changes of options and of the other files that were read
        self.unbound: dict[str, str] = {}  # the given shapes and sizes that fit nothing, each with the reason
        self.derived: dict[Hashable, Any] = {}  # what the layers above have worked out for this version
        self._detection = detect(self.buffer, filename, self.options.dialect)
        self._revisions: deque[_Revision] = deque()
        self._settled_version = self._checked_version = -1
        self._worker: Iterator[None] | None = None
        self._start_over()

    def _start_over(self) -> None:
        self.dialect = self._detection.dialect
        self.document = Document(self.dialect.syntax)
        self.items: dict[Block, Sequence[Item]] = {}
        self._faulty: set[Block] = set()
        self._silence = Silence(self.document)
        self._findings: list[Finding] | None = None
        self.environment = Environment(self.dialect, self.options, self.reads, self.filename)
        self.scope = Scope(self.environment, Call())
        self._revisions = deque([_Revision(self.buffer, 0, 0)])

    def edit(self, start: int, end: int, text: str) -> None:
        end = min(max(end, 0), len(self.buffer))
        start = min(max(start, 0), end)
        self.buffer = self.buffer.edited(start, end, text)
        self._revisions.append(_Revision(self.buffer, start, end))
        self.version += 1

    def replace(self, text: str) -> None:
        self.edit(*difference(self.buffer.text, text))

    def configure(self, options: Options) -> None:
        if options != self.options:
            self.options = options
            self.version += 1

    def recheck(self) -> bool:
        """Asks again about the other files that were read. If one has changed, that counts as an edit."""
        outdated = self.reads.recheck()
        if outdated:
            self._outdated |= outdated
            self.version += 1
        return bool(outdated)

    @property
    def usage_errors(self) -> list[str]:
        return list(dict.fromkeys(self.unbound.values()))

    @property
    def settled(self) -> bool:
        return self._settled_version == self.version

    @property
    def checked(self) -> bool:
        """Whether `findings` may be read. After a deleted node, that is long before every later shape is unknown."""
        return self.settled or self._checked_version == self.version

    def work(self) -> Iterator[None]:
        """Yields after each batch, until settled. Edits may come in between, and several callers may share the work."""
        while not self.settled:
            self._worker = self._worker or self._catch_up()
            try:
                next(self._worker)
            except StopIteration:
                self._worker = None
            else:
                yield

    def settle(self) -> Analysis:
        collecting = gc.isenabled()
        gc.disable()  # bulk work makes no garbage, and collecting would double its time
        try:
            for _ in self.work():
                pass
        finally:
            if collecting:
                gc.enable()
        return self

    def _catch_up(self) -> Iterator[None]:
        version, options = self.version, self.options
        self.derived = {}
        self._redetect()
        removed: list[Block] = []
        added: dict[Block, None] = {}
        for _ in range(len(self._revisions)):
            revision = self._revisions.popleft()
            if not (removed or added) and self._edit_body(revision):
                continue
            change = yield from self.document.reparse(*revision)
            self._silence.follow(change)
            removed += [block for block in change.removed if block not in added]
            for block in change.removed:
                added.pop(block, None)
            added.update(dict.fromkeys(change.added))
        self._faulty.difference_update(removed)
        gone = [item for block in removed for item in self.items.pop(block, ())]
        new: list[Item] = []
        for count, block in enumerate(added, 1):
            items = self.items[block] = read(self.dialect, block, options)
            new += items
            if count % BATCH == 0:
                yield
        self._faulty.update(item.place.block for item in new if isinstance(item, Diagnostic))
        yield from self._apply(gone, new, options)
        for count, _ in enumerate(self.scope.infer()):
            if count < 2 and self.scope.findings_are_final():
                self._findings, self._checked_version = None, version
            yield
            if self.version != version:
                return
        self.environment.trim()
        self._findings = None
        self._settled_version = version

    def _edit_body(self, revision: _Revision) -> bool:
        """Follows an edit inside a function or a subgraph without reading all of it again, if that can be done."""
        document, (buffer, start, end) = self.document, revision
        index = document.index_at(start)
        block = document.blocks[index]
        # How a damaged block ends depends on the text after it. The user's rules are given to whole blocks.
        if self.options.operators or not self._faulty.isdisjoint(document.blocks[max(index - LOOKAHEAD, 0) : index]):
            return False
        origin, growth = document.start(block), len(buffer) - len(document.buffer)
        try:
            edit = edit_body(
                document, self.environment, self.items.get(block, ()), buffer, start - origin, end - origin
            )
        except Exception:
            log_bug("reading a part of a block")
            return False
        if edit:
            self._silence.follow_inside(block, start, end + growth)
            self.scope.body_changed(*edit)
        return edit is not None

    def _redetect(self) -> None:
        forced = self.options.dialect
        touched = any(revision.start <= self._detection.reach for revision in self._revisions)
        if forced != self.environment.options.dialect or (touched and self.version):
            self._detection = detect(self.buffer, self.filename, forced)
            if self._detection.dialect is not self.dialect:
                self._start_over()
        if self.options.operators != self.environment.options.operators:  # nodes get their rules as they are read
            self._start_over()

    def _apply(self, gone: Sequence[Item], new: Sequence[Item], options: Options) -> Iterator[None]:
        environment = self.environment
        outdated, self._outdated = self._outdated, set()
        changed = environment.change_facts(_facts(gone), _facts(new), outdated)
        if options != environment.options or not changed.isdisjoint(self.dialect.structural_facts):
            environment.options = options
            environment.outcomes.clear()
            environment.bodies.clear()
            self.scope = Scope(environment, Call())
            gone, new = (), [item for block in self.document.blocks for item in self.items.get(block, ())]
        yield from self.scope.change(_members(gone), _members(new))
        if changed:
            yield from self.scope.facts_changed(changed)
        before = environment.overrides
        environment.overrides, self.unbound = overrides.bind(self.scope)
        for name, _ in before.items() ^ environment.overrides.items():
            self.scope.invalidate(overrides.writers_of(self.scope, name))

    def release(self) -> None:
        """Ends the analysis. Untied from each other, its cells are freed without the cyclic collector."""
        for cell in self.scope.cells.values():
            cell.users, cell.links = [], ()
        self._worker, self.derived = None, {}

    def site(self, cell: Cell, scope: Scope | None = None) -> Site:
        return Site(self.document, scope or self.scope, cell)

    def scopes(self) -> list[Scope]:
        """The main graph, then each other graph once: as its first caller sees it, or else as it stands alone."""
        found: dict[Graph | None, Scope] = {None: self.scope}
        for alone in (False, True):
            waiting = deque([self.scope])
            while waiting:
                scope = waiting.popleft()
                for cell in sorted(cell for cell in scope.callers if (cell.node.role is Role.DEFINITION) <= alone):
                    for body in cell.state.outcome.bodies:
                        if body.call.graph not in found:
                            found[body.call.graph] = body
                            waiting.append(body)
        return list(found.values())

    def findings(self) -> list[Finding]:
        """What is wrong, in file order, without root causes or fixes."""
        if self._findings is None:
            self._findings = self._collect()
        return self._findings

    def _collect(self) -> list[Finding]:
        said = [item for block in self._faulty for item in self.items[block] if isinstance(item, Diagnostic)]
        if not any(block.field or block.nesting or block.parse_errors for block in self.document.blocks):
            start = Place(self.document.blocks[0], 0, 0)
            said.append(Diagnostic("empty-file", "warning", "This file holds no graph, so nothing is checked", start))
        findings = self._reviewed(map(Finding, said))
        unreadable = {finding.diagnostic.place.block for finding in findings if _spoils(finding.diagnostic)}
        nodes = [item for block in unreadable for item in self.items[block] if isinstance(item, Node)]
        broken = [self.scope.cells[node] for node in nodes if node in self.scope.cells]
        muted = self._silence.muted(self.options)
        inferred, left_out = scope_findings(self.scope, unreadable, broken, muted)
        # Only now, since a block that could not be read is no sounder for being silenced.
        findings = regraded(self._audited(findings + self._reviewed(inferred)), muted, self.options)

        def order(finding: Finding) -> tuple[tuple[int, int], str]:
            return self.document.span(finding.diagnostic.place), finding.diagnostic.message

        findings.sort(key=lambda finding: (finding.diagnostic.severity != "error", order(finding)))
        left_out += len(findings[MAX_DIAGNOSTICS:])
        findings = sorted(findings[:MAX_DIAGNOSTICS], key=order)
        if left_out and findings:
            limits = f"{MAX_DIAGNOSTICS} a file and {MAX_NODE_FAULTS} a node"
            message = f"{left_out:,} more diagnostics are not shown; the limits are {limits}"
            findings.append(Finding(Diagnostic("too-many", "information", message, findings[-1].diagnostic.place)))
        return findings

    def admit(self, findings: Iterable[Finding]) -> list[Finding]:
        """Further findings, as the dialect, the file's comments and the settings let them stand."""
        return regraded(self._reviewed(findings), self._silence.muted(self.options), self.options)

    def _audited(self, findings: list[Finding]) -> list[Finding]:
        found = [finding.diagnostic for finding in findings]
        try:
            audited = self.dialect.audit(self.document, self.environment, found)
        except Exception as error:
            log_bug("checking a whole file")
            start = Place(self.document.blocks[0], 0, 0)
            audited = [*found, Diagnostic("internal-error", "information", apology("check this file", error), start)]
        if audited is found:
            return findings
        behind = {id(finding.diagnostic): finding for finding in findings}
        return [behind.get(id(diagnostic)) or Finding(diagnostic) for diagnostic in audited]

    def _reviewed(self, findings: Iterable[Finding]) -> list[Finding]:
        reviews = ((finding, self.dialect.review(finding.diagnostic, self.environment)) for finding in findings)
        return [finding._replace(diagnostic=diagnostic) for finding, diagnostic in reviews if diagnostic]


def _spoils(diagnostic: Diagnostic) -> bool:
    """Whether the block may not say what its author meant."""
    return diagnostic.severity == "error" or diagnostic.code == "internal-error"


def _facts(items: Sequence[Item]) -> list[Fact]:
    return [item for item in items if isinstance(item, Fact)]


def _members(items: Sequence[Item]) -> list[Node | Record]:
    return [item for item in items if isinstance(item, _MEMBERS)]
