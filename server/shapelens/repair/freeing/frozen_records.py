"""Records that do not follow the free dims. The engine lets them pass, since each is true at some size."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from shapelens.engine.places import record_place
from shapelens.engine.site import Site
from shapelens.engine.snapshot import Finding, Snapshot
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.graph.model import Record, Role
from shapelens.repair.freeing.freezers import behind
from shapelens.repair.freeing.frozen import at_input, declared_free, spelt
from shapelens.repair.freeing.thawing import unfolding
from shapelens.repair.records.refresh import counted, edits_for
from shapelens.repair.trace import Thread
from shapelens.repair.trial import Steps, Trials
from shapelens.shapes.dims import Dim, evaluate, is_known, show, symbol
from shapelens.shapes.expr import Expr
from shapelens.shapes.tensor import show_shape
from shapelens.sizes.factors import names_in
from shapelens.sizes.pins import leading, plain_sizes
from shapelens.sizes.proof import Proof
from shapelens.sizes.search import nearest
from shapelens.syntax.tree import Place

_BATCH = 200  # nodes
_MOST_RELATED = 3
_MOST_NAMES = 3  # that are used for two sizes

Point = Mapping[str, int]


class _Claim(NamedTuple):
    """One dim of a record, and what the graph gives there when records are set aside."""

    record: Record
    thread: Thread
    recorded: Dim
    inferred: Dim

    @property
    def site(self) -> Site:
        return self.thread.site

    @property
    def is_result(self) -> bool:
        readers = (reader for reader in self.site.readers() if reader.node.role is Role.OUTPUT)
        return any(port and port.output == self.thread.output for reader in readers for port in reader.origins())

    @property
    def place(self) -> Place:
        return record_place(self.site.dialect, self.site.node, self.thread.output, self.record)

    @property
    def words(self) -> str:
        site, output = self.site, self.thread.output
        name, given = site.dialect.tensor_name(site.node, output), show_shape(site.output(output).shape)
        return f"'{name}' is recorded as {show_shape(self.record.tensor.shape)}, but comes out as {given}"


def about_records(
    snapshot: Snapshot, proof: Proof, free: Collection[str], frozen: Collection[str]
) -> Steps[list[Finding]]:
    """`frozen` are the symbols that have a warning already."""
    if snapshot.given or snapshot.options.ignore_declared:
        return []
    claims = []
    for count, site in enumerate(snapshot.main.in_file_order()):
        claims += [claim for claim in _claims(site, proof) if not _names(claim) & set(frozen)]
        if count % _BATCH == 0:
            yield
    points = _points(proof) if claims else []
    if not points:
        return []
    lost = [c for c in claims if _is_lost(c, [name for name in leading(proof) if name in free], points)]
    told = {claim.recorded for claim in lost}
    # What a lost batch does to other records is the same mistake.
    rest = {name for name in free if symbol(name) not in told}
    found = yield from _fixed(snapshot, proof, [c for c in claims if _names(c) & rest], points)
    found += yield from _lost(snapshot, proof, lost, points)
    return found + (yield from _shared(snapshot, proof, [c for c in claims if c.recorded not in told], points))


def _claims(site: Site, proof: Proof) -> Iterator[_Claim]:
    twin = proof.net.site(site.node)
    if twin is None or site.node.role is not Role.OPERATOR:
        return
    for output, x in enumerate(twin.outputs):
        for record in (record for record in site.records(output) if record.tensor.rank == x.rank):
            for axis, (said, dim) in enumerate(zip(record.tensor.shape or (), x.shape or (), strict=True)):
                is_open = isinstance(said, Expr) or isinstance(dim, Expr)
                if is_open and is_known(said) and is_known(dim) and _dim_names(dim).issubset(proof.names):
                    yield _Claim(record, Thread(twin, output, axis), said, dim)


def _dim_names(dim: Dim) -> frozenset[str]:
    return frozenset() if dim is None else names_in(dim)


def _names(claim: _Claim) -> frozenset[str]:
    return _dim_names(claim.recorded) | _dim_names(claim.inferred)


def _points(proof: Proof) -> list[Point]:
    """Accepted sizes to hold the records against, at which different symbols differ."""
    plain = plain_sizes(proof)
    wanted = [{name: size * (scale + index) for index, (name, size) in enumerate(plain.items())} for scale in (2, 5)]
    return list(filter(None, (nearest(proof, sizes) for sizes in wanted)))


def _differing(a: Dim, b: Dim, points: Sequence[Point]) -> Point | None:
    return next((point for point in points if evaluate(a, point) != evaluate(b, point)), None)


def _fixed(snapshot: Snapshot, proof: Proof, claims: Sequence[_Claim], points: Sequence[Point]) -> Steps[list[Finding]]:
    """Numbers where the graph gives a free dim."""
    numbers = (claim for claim in claims if isinstance(claim.recorded, int))
    stale = [(c, point) for c in numbers if (point := _differing(c.recorded, c.inferred, points)) and _fails(c, point)]
    if not stale:
        return []
    first, point = stale[0]
    names = [name for name in proof.names if name in _names(first)]
    is_bare = first.inferred == symbol(names[0])
    allowed = f"only {first.recorded}" if is_bare else f"only {show(first.inferred)} == {first.recorded}"
    records = {claim.record: claim for claim, _ in reversed(stale)}
    message = (
        f"{declared_free(snapshot, proof, names)}, but {allowed} works with the recorded shapes: "
        f"{len(records):,} {'is' if len(records) == 1 else 'are'} wrong at {spelt({n: point[n] for n in names})}"
    )
    related = [Related(claim.place, claim.words) for claim in reversed(records.values())][:_MOST_RELATED]
    fixes = yield from _refreshing(snapshot, [claim for claim, _ in stale])
    if names[0] in leading(proof) and evaluate(first.inferred, {names[0]: 1}) == first.recorded:
        fixes = (yield from unfolding(snapshot, names[0], 1)) + fixes
    return [at_input(snapshot, proof, names[0], message, related, fixes)]


def _fails(claim: _Claim, point: Point) -> bool:
    """The dialect knows which records bind."""
    x = claim.site.output(claim.thread.output)
    sized = x.with_shape(tuple(evaluate(dim, point) for dim in x.shape or ()))
    return claim.site.dialect.reconcile(sized, claim.record.tensor) is None


def _is_lost(claim: _Claim, batches: Sequence[str], points: Sequence[Point]) -> bool:
    """Exporters give an output the names of the input's axes, whatever became of those. So only a batch counts, and
    not where it has merely moved, as in the states of an LSTM."""
    shape = claim.site.output(claim.thread.output).shape or ()
    if claim.recorded not in [*map(symbol, batches)] or claim.recorded in shape or not isinstance(claim.inferred, int):
        return False
    return _differing(claim.recorded, claim.inferred, points) is not None


def _lost(snapshot: Snapshot, proof: Proof, claims: Sequence[_Claim], points: Sequence[Point]) -> Steps[list[Finding]]:
    if not claims:
        return []
    first = min(claims, key=lambda claim: claim.site.level)
    (name,) = _names(first)
    point = _differing(first.recorded, first.inferred, points) or points[0]
    message = (
        f"{declared_free(snapshot, proof, [name])}, but only {first.inferred} works: "
        f"{first.words}, which is wrong at {spelt({name: point[name]})}"
    )
    related = [behind(first.thread).related, Related(first.place, first.words)]
    fixes = (yield from unfolding(snapshot, name, first.inferred)) + (yield from _refreshing(snapshot, claims))
    return [at_input(snapshot, proof, name, message, related, fixes)]


def _shared(
    snapshot: Snapshot, proof: Proof, claims: Sequence[_Claim], points: Sequence[Point]
) -> Steps[list[Finding]]:
    """One name for two sizes, which lets onnxruntime reuse a buffer that does not fit."""
    by_name: dict[str, list[_Claim]] = {}
    for claim in claims:
        if len(names := _dim_names(claim.recorded)) == 1 and claim.recorded == symbol(min(names)):
            by_name.setdefault(min(names), []).append(claim)
    found: list[Finding] = []
    for name, uses in by_name.items():
        if len(found) < _MOST_NAMES and (two := _two_sizes(proof, name, uses, points)):
            meant, wrong = two
            first = wrong[0]
            sizes = {
                key: points[0][key] for key in proof.names if key in _dim_names(meant) | _dim_names(first.inferred)
            }
            message = f"'{name}' names two sizes, {show(meant)} and {show(first.inferred)}"
            message += f", which differ at {spelt(sizes)}" * bool(sizes) + f": {first.words}"
            others = [use for use in uses if use.inferred == meant and use.record is not first.record][:1]
            related = tuple(Related(use.place, f"here it is {show(meant)}") for use in others)
            fixes = tuple((yield from _refreshing(snapshot, wrong)))
            label = first.site.node.label
            warning = Diagnostic("frozen-dim", "warning", message, first.place, label, "", related, fixes, subject=name)
            found.append(Finding(warning))
    return found


def _two_sizes(
    proof: Proof, name: str, uses: Sequence[_Claim], points: Sequence[Point]
) -> tuple[Dim, list[_Claim]] | None:
    """What the name means first, and the uses that disagree. A graph's results are named loosely, so there only two
    uses in one shape count."""
    inner = [use for use in uses if not use.is_result]
    results = dict.fromkeys(use.record for use in uses if use.is_result)
    groups = [inner, *([use for use in uses if use.record is record] for record in results)]
    for group in filter(None, groups):
        meant = symbol(name) if name in proof.names and group is inner else group[0].inferred
        if wrong := [use for use in group if _always_differ(proof, meant, use.inferred, points)]:
            return meant, wrong
    return None


def _always_differ(proof: Proof, a: Dim, b: Dim, points: Sequence[Point]) -> bool:
    """Different symbols are often meant to be equal, though no node needs it."""
    mine, theirs = _dim_names(a), _dim_names(b)
    return (mine <= theirs or theirs <= mine) and all(evaluate(a, point) != evaluate(b, point) for point in points)


def _refreshing(snapshot: Snapshot, claims: Sequence[_Claim]) -> Steps[list[Fix]]:
    shapes: dict[Record, list[Dim]] = {}
    for claim in claims:
        shapes.setdefault(claim.record, list(claim.record.tensor.shape or ()))[claim.thread.axis] = claim.inferred
    edits = yield from edits_for(
        snapshot, {record: record.tensor.with_shape(tuple(dims)) for record, dims in shapes.items()}
    )
    if not edits or (yield from Trials(snapshot).edit(edits, None)) is None:
        return []
    return [Fix(f"Refresh {counted(len(shapes))}", tuple(edits))]
