"""Holds a graph to its contract. An error has sizes that inference confirms; what is not proved is a warning."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TypeAlias

from shapelens.config.contract import OutputTerm, SizeTerm
from shapelens.engine.site import Net, Port, Site, WrongRecord, is_error
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.model import Node, Role
from shapelens.shapes.dims import Dim, evaluate, is_known, symbol, symbols
from shapelens.shapes.failure import Failure, Severity
from shapelens.shapes.notation import identifier
from shapelens.shapes.tensor import Shape, show_shape
from shapelens.sizes.cache import proof_of
from shapelens.sizes.comparisons import Relation
from shapelens.sizes.contract_inputs import ContractInputs, contract_inputs
from shapelens.sizes.factors import names_in
from shapelens.sizes.proof import Proof
from shapelens.sizes.ranges import Point, Ranges, breaking, holds_in
from shapelens.sizes.sets import Sizes
from shapelens.syntax.spelling import closest
from shapelens.syntax.tree import Place

Work: TypeAlias = Generator[None, None, None]

CODE = "contract-violation"
_MOST_NAMED = 12
_MOST_TRIED = 24  # sizes, in the search for a wrong output


def check_contract(snapshot: Snapshot) -> Generator[None, None, list[Finding]]:
    """Findings that are not yet admitted; none only if the whole contract is proved."""
    for diagnostic, site, fault in snapshot.findings():
        # An error at a given size says nothing of the sizes in the contract.
        if diagnostic.severity == "error" and not isinstance(fault, WrongRecord) and not (site and snapshot.given):
            message = "The contract is not checked while the graph has errors"
            return [Finding(Diagnostic(CODE, "warning", message, diagnostic.place, diagnostic.node))]
    inputs = contract_inputs(snapshot)
    check = _Check(snapshot, inputs, (yield from proof_of(snapshot, inputs.shapes)))
    yield from check.sizes()
    for term in snapshot.options.contract.outputs:
        yield from check.output(term)
    return list(check.said.values())


class _Check:
    def __init__(self, snapshot: Snapshot, inputs: ContractInputs, proof: Proof) -> None:
        self._snapshot = snapshot
        self._inputs = inputs
        self._proof = proof
        self._terms = snapshot.options.contract.sizes
        own = {identifier(name): name for name in proof.names}
        self._known = {*own, *(static.name for static in inputs.static)}
        self._wanted = {own[term.name]: _as_set(term.sizes) for term in self._terms if term.name in own}
        self._ranges = Ranges(proof, self._wanted)
        self.said: dict[object, Finding] = {}

    def _say(self, severity: Severity, message: str, node: Node | None, place: Place | None = None) -> None:
        site = node and self._site(node)
        place = place or (site.place() if site else Place(self._snapshot.document.blocks[0], 0, 0))
        self.said.setdefault(message, Finding(Diagnostic(CODE, severity, message, place, node.label if node else None)))

    def _site(self, node: Node) -> Site | None:
        return next((site for net in self._snapshot.nets() if (site := net.site(node))), None)

    def _lacks(self, name: str, source: str) -> None:
        first = next(iter(self._snapshot.main.named_inputs().values()), None)
        has = _offered(name, "the inputs' dims are", self._inputs.names)
        message = f"The contract names '{name}' ({source}), but no input has such a dim{has}"
        self._say("error", message, first and first.site.node)

    def _infer(self, point: Point) -> Generator[None, None, Net]:
        return self._snapshot.supposing({name: _at(shape, point) for name, shape in self._inputs.shapes.items()})

    # Sizes

    def sizes(self) -> Work:
        for term in self._terms:
            self._declared(term)
        proof, refuted = self._proof, False
        unproved: list[tuple[str, Node]] = [(gap.message, gap.node) for gap in proof.gaps[:1]]
        refusers: set[Node] = set()
        for condition, point in self._ranges.doubts():
            yield
            if point is not None and (yield from self._refute(point, refusers, f"; {condition.words}")):
                refuted = True
            else:
                unproved.append((f"'{condition.node.label}' needs {condition.expression}", condition.node))
        # Past a gap, inference on numbers may see more. It shows a violation only if no size was ours to choose.
        if not refuted and unproved and (proof.clash or len(self._wanted) == len(proof.names)):
            for point in self._ranges.ends():
                refuted = refuted or (yield from self._refute(point, refusers, ""))
        for reason, node in unproved[: not refuted]:
            self._say("warning", f"The contract can be neither proved nor refuted: {reason}", node)

    def _declared(self, term: SizeTerm) -> None:
        if term.name not in self._known:
            self._lacks(term.name, term.source)
        for name, size, input, port in self._inputs.static:
            other = next((other for other in term.sizes if other != size), None)
            if name == term.name and other is not None:
                message = f"The contract needs {name}={other} to run ({term.source}), but '{input}' is declared with"
                self._say("error", f"{message} {name} fixed at {size}", port.site.node)

    def _refute(self, fixed: Point, refusers: set[Node], need: str) -> Generator[None, None, bool]:
        """Says so if inference refuses these sizes; once for each node."""
        point = self._ranges.completed(fixed)
        refusal = _refusal((yield from self._infer(point)))
        if refusal is None:
            return False
        site, inner, failure = refusal
        if site.node not in refusers:
            refusers.add(site.node)
            names = set(map(identifier, fixed))
            sources = ", ".join(term.source for term in self._terms if term.name in names)
            asked = f"The contract needs {_written(point) or 'the graph'} to run" + f" ({sources})" * bool(sources)
            why = "".join(f": {found.diagnostic.message}" for found in self._snapshot.describe(inner, failure))
            self._say("error", f"{asked}, but '{site.node.label}' refuses it{why}{need}", site.node)
        return True

    # Outputs

    def output(self, term: OutputTerm) -> Work:
        main = self._snapshot.main
        port = _output(main, term.name)
        if port is None:
            ends = _ends(main) or [site for site in main.in_file_order() if not site.dependents()]
            names = [name for site in ends for name in (site.node.inputs if _is_end(site) else site.node.outputs)]
            has = _offered(term.name, "its outputs are", names)
            message = f"The contract names '{term.name}' ({term.source}), but the graph has no such output{has}"
            self._say("error", message, ends[-1].node if ends else None)
            return
        if lacking := sorted({name for dim in term.shape for name in symbols(dim)} - self._known):
            if all(other.name != lacking[0] for other in self._terms):
                self._lacks(lacking[0], term.source)
            return
        wanted = _at(term.shape, {static.name: static.size for static in self._inputs.static})
        wanted = tuple(evaluate(dim, self._renamed()) for dim in wanted)
        shape = _shape_in(self._proof.net, port)
        suspects = self._suspects(shape, wanted)
        if suspects is None:
            return
        node = port.site.node
        end = next((site for site in _ends(main) if port in site.origins()), port.site)
        place = end.place(("input", end.origins().index(port)) if _is_end(end) else ("output", port.output))
        asked = f"'{term.name}' to be {show_shape(term.shape)} ({term.source})"
        for fixed in islice(suspects, _MOST_TRIED):
            yield
            point = self._ranges.completed(fixed)
            if self._proof.broken_by(point):
                continue
            net = yield from self._infer(point)
            found = _shape_in(net, port)
            if found is not None and _differ(found, _at(wanted, point)) and not _refusal(net):
                at = f"at {_written(point)} " * bool(point)
                self._say("error", f"The contract needs {asked}, but {at}it is {show_shape(found)}", node, place)
                return
        known = "its shape is unknown" if shape is None else f"it is {show_shape(shape)}"
        message = f"The contract needs {asked}, which can be neither proved nor refuted: {known}"
        self._say("warning", message, node, place)

    def _renamed(self) -> dict[str, Dim]:
        """A contract writes a symbol as an identifier, and the file may not."""
        return {identifier(name): symbol(name) for name in self._proof.names}

    def _suspects(self, shape: Shape | None, wanted: Shape) -> Iterator[Point] | None:
        """Sizes at which the shape may be another than the wanted one. None if it provably never is."""
        if shape is None or len(shape) != len(wanted):
            return iter(self._ranges.ends())
        solver, _ = self._ranges.accepted({})
        pairs = [(dim, other) for dim, other in zip(shape, wanted, strict=True) if other is not None]
        names = set(self._proof.names)
        needs = [(Relation("==", a, b),) for a, b in pairs if a is not None and is_known(a) and names_in(a) <= names]
        doubted = [need for need in needs if not (solver.implies(need) or holds_in(need, solver.hull))]
        if not doubted and len(needs) == len(pairs):
            return None
        return chain(self._ranges.ends()[:1], *(breaking(need, solver.hull) for need in doubted), self._ranges.ends())


def _as_set(sizes: Sequence[int]) -> Sizes:
    if isinstance(sizes, range) and len(sizes) > 1:
        return Sizes.between(sizes[0], sizes[-1], sizes.step)
    return Sizes.listed(sizes)


def _at(shape: Shape, point: Mapping[str, int]) -> Shape:
    return tuple(evaluate(dim, point) for dim in shape)


def _written(point: Point) -> str:
    return ", ".join(f"{identifier(name)}={size}" for name, size in point.items())


def _differ(found: Shape, wanted: Shape) -> bool:
    pairs = zip(found, wanted, strict=False)
    return len(found) != len(wanted) or any(isinstance(a, int) and isinstance(b, int) and a != b for a, b in pairs)


def _offered(name: str, lead: str, names: Sequence[str]) -> str:
    if near := closest(name, names):
        return f"; did you mean '{near}'?"
    quoted = [f"'{name}'" for name in dict.fromkeys(names)]
    return f"; {lead} {', '.join(quoted[:_MOST_NAMED])}" + ", ..." * (len(quoted) > _MOST_NAMED) if quoted else ""


def _refusal(net: Net) -> tuple[Site, Site, Failure] | None:
    """The first error, since later ones may rest on a guess. Its node in this graph, and in any that it calls."""
    for site in sorted(net.faulty(), key=lambda site: (site.level, site.order)):
        own = ((site, fault) for fault in site.faults if isinstance(fault, Failure) and is_error(fault))
        inner = (found[1:] for body in site.bodies if body.failed and (found := _refusal(body)))
        if first := next(chain(own, inner), None):
            return site, *first
    return next(((site, site, fault) for site, fault in net.group_faults() if is_error(fault)), None)


def _is_end(site: Site) -> bool:
    return site.node.role is Role.OUTPUT


def _ends(net: Net) -> list[Site]:
    return [site for site in net.in_file_order() if _is_end(site)]


def _output(net: Net, name: str) -> Port | None:
    """In a graph that lists no outputs, any tensor may be fetched. A name that is written again means the last."""
    site = net.resolve(name) or net.resolve(name.rpartition(":")[0])
    if site is None:
        return None
    outputs = site.node.outputs
    output = outputs.index(name) if name in outputs else site.dialect.naming.output_named(site.node, name)
    if output is None:
        return None
    ends, port = _ends(net), Port(site, output)
    return port if not ends or _is_end(site) or any(port in end.origins() for end in ends) else None


def _shape_in(net: Net, port: Port) -> Shape | None:
    site = net.site(port.site.node)
    return site.certain.output(port.output).shape if site else None
