"""Finds a way through every node, going back to the choice at fault where one fails."""

from __future__ import annotations

from collections.abc import Generator, Hashable, Mapping
from typing import NamedTuple

from shapelens.engine.site import Net, Port, Site
from shapelens.graph.dialect import Binding
from shapelens.graph.flows import Flow, Flows, Regrouped
from shapelens.graph.model import Role
from shapelens.resizing.factors import Factors, Moved, Refusal, Scene, Way
from shapelens.resizing.passing import outputs_by, ways_through
from shapelens.shapes.dims import Dim
from shapelens.shapes.tensor import Shape, show_shape

STEPS_A_NODE = 40
SPARE_STEPS = 4000


class Step(NamedTuple):
    """A node with the way that was taken through it. Choices are named by their nodes' positions."""

    scene: Scene
    flow: Flow | None
    ways: list[Way]  # that one, then those not yet tried
    outputs: list[Moved]
    causes: frozenset[int]  # the nearest choices that its outputs rest on
    conflicts: frozenset[int]  # those that its earlier ways failed by
    misfit: Refusal | None  # the first so far
    guessed: bool  # a reshape so far has cut a size in one of several ways


class _Exhausted(Refusal):
    """The search was given up, which proves nothing."""


class Search:
    """With `leading`, an output whose first dim could be the batch must have it there."""

    def __init__(self, net: Net, flows: Flows, inputs: Mapping[Port, Moved], *, leading: bool, swaps: bool) -> None:
        def turn(site: Site) -> tuple[bool, bool, float]:
            level = site.level if site.dialect.binding is Binding.ANY else 0
            return site.node.role is Role.OUTPUT, bool(site.received), level

        self._sites = sorted(net.in_file_order(), key=turn)
        self._positions = {site: position for position, site in enumerate(self._sites)}
        self._flows = [flows.flow(site) if site.node.role is Role.OPERATOR else None for site in self._sites]
        self._inputs = inputs
        self._lists_outputs = any(site.node.role is Role.OUTPUT for site in self._sites)
        self._batches = tuple({f.new: f for x in inputs.values() for f in x.factors if f.batch}.values())
        self._leading, self._swaps = leading, swaps
        self._budget = SPARE_STEPS + STEPS_A_NODE * len(self._sites)

    def run(self) -> Generator[None, None, list[Step]]:
        """Raises Refusal unless there is a way, and no other that means something else."""
        steps = yield from self._extend([], None)
        for position, step in enumerate(steps):
            meaning = step.ways[0].meaning
            if all(way.meaning == meaning for way in step.ways):
                continue
            try:
                other = yield from self._extend(steps[:position], (position, meaning))
            except _Exhausted:
                raise
            except Refusal:
                continue
            both = step.outputs[0], other[position].outputs[0]
            names = " and ".join(sorted({f.name for y in both for f in y.factors if not f.batch}))
            old, a, b = map(show_shape, (step.scene.result, *(y.tensor.shape for y in both)))
            raise step.scene.refuse(f"to {old} could become {a} or {b}: the graph does not tell how it follows {names}")
        if steps and steps[-1].misfit:
            raise steps[-1].misfit
        return steps

    def _extend(self, steps: list[Step], barred: tuple[int, Hashable] | None) -> Generator[None, None, list[Step]]:
        furthest: tuple[int, Refusal] | None = None
        retry: Step | None = None
        while (position := len(steps)) < len(self._sites):
            yield
            self._budget -= 1
            scene, flow = retry.scene if retry else self._scene(steps), self._flows[position]
            conflicts = retry.conflicts if retry else frozenset()
            try:
                ways = retry.ways[1:] if retry else self._ways(scene, flow)
                chose = bool(retry) or len(ways) > 1
                guessed = retry.guessed if retry else isinstance(flow, Regrouped) and len({w.meaning for w in ways}) > 1
                ways = [way for way in ways if (position, way.meaning) != barred]
                if step := self._take(steps, scene, flow, ways, guessed):
                    causes = frozenset([position]) if chose else self._causes(steps, scene, step.outputs)
                    steps.append(step._replace(causes=causes, conflicts=conflicts))
                    retry = None
                    continue
            except Refusal as refusal:
                furthest = furthest if furthest and furthest[0] >= position else (position, refusal)
            conflicts = conflicts.union(*(step.causes for step in self._sources(steps, scene.site)))
            failure = furthest[1] if furthest else scene.refuse("has no other way")
            if not conflicts:
                raise failure
            if self._budget < 0:
                raise _Exhausted(failure.site, failure.reason)
            back = max(conflicts)
            retry = steps[back]._replace(conflicts=steps[back].conflicts | conflicts - {back})
            del steps[back:]
        return steps

    def _sources(self, steps: list[Step], site: Site) -> list[Step]:
        positions = (self._positions[port.site] for port in site.origins() if port)
        return [steps[position] for position in positions if position < len(steps)]

    def _causes(self, steps: list[Step], scene: Scene, outputs: list[Moved]) -> frozenset[int]:
        """Where tensors meet and agree, the earliest alone decides, so a residual stream gathers no causes."""
        if not any(y.factors for y in outputs):
            return frozenset()
        sources = self._sources(steps, scene.site)
        alike = [step.causes for step in sources if step.outputs and step.outputs[0].factors == outputs[0].factors]
        if alike:
            return min(alike, key=lambda causes: max(causes, default=-1))
        return frozenset().union(*(step.causes for step in sources))

    def _scene(self, steps: list[Step]) -> Scene:
        count = len(steps)
        site = self._sites[count]
        inputs: list[Moved | None] = []
        for tensor, port in zip(site.received, site.origins(), strict=False):
            position = self._positions[port.site] if port else count
            if port and position >= count and any(x.factors for x in self._inputs.values()):
                raise Refusal(site, "Axes are not followed around a loop")
            outputs = steps[position].outputs if position < count else []
            known = port and 0 <= port.output < len(outputs)
            inputs.append(outputs[port.output] if port and known and tensor else tensor and Moved(tensor))

        def extents(size: Dim) -> Factors:
            found = (
                factor
                for step in steps[:count]
                for index, y in enumerate(step.outputs)
                for factor in y.factors
                if not factor.batch and factor.size == size == step.scene.site.output(index).dim(factor.axis)
            )
            return tuple({(factor.name, factor.new): factor for factor in found}.values())

        return Scene(site, inputs, self._batches, extents)

    def _ways(self, scene: Scene, flow: Flow | None) -> list[Way]:
        if scene.site.node.role is not Role.OUTPUT:
            return ways_through(scene, flow, swaps=self._swaps)
        for x, old, name in zip(scene.inputs, scene.site.inputs, scene.site.references(), strict=False):
            if x and old:
                self._check_output(scene.site, name, old.shape or (), x.factors)
        return [Way(())]

    def _check_output(self, site: Site, name: str, old: Shape, factors: Factors) -> None:
        """The batch has a dim of its own, or else leads the first, with no dim of 1 that it might have come from."""
        for batch in (factor for factor in factors if factor.batch):
            if old[batch.axis] == batch.size:
                sensible = not (self._leading and batch.axis and old[0] == batch.size)
            else:
                sensible = (batch.axis, batch.before) == (0, 1) and 1 not in old
            if not sensible:
                raise Refusal(site, f"The output '{name}' would hold {batch.name} inside axis {batch.axis}")

    def _take(self, steps: list[Step], scene: Scene, flow: Flow | None, ways: list[Way], guessed: bool) -> Step | None:
        """After a guess, sizes that do not fit rule nothing out: a wrong guess may fit by luck."""
        site, refusals = scene.site, []
        is_last = not (self._lists_outputs or site.dependents())
        earlier = steps[-1].misfit if steps else None
        guessed = guessed or bool(steps and steps[-1].guessed)
        for index, way in enumerate(ways):
            try:
                outputs, words = outputs_by(scene, flow, way) if site.node.role is not Role.OUTPUT else ([], "")
                for y, old in zip(outputs, site.outputs, strict=False) if is_last else ():
                    self._check_output(site, site.node.label, old.shape or (), y.factors)
            except Refusal as refusal:
                refusals.append(refusal)
                continue
            misfit = scene.refuse(words) if words else None
            if misfit and not guessed:
                refusals.append(misfit)
                continue
            outputs = [self._inputs.get(Port(site, i), y) for i, y in enumerate(outputs)]
            return Step(scene, flow, ways[index:], outputs, frozenset(), frozenset(), earlier or misfit, guessed)
        if refusals:
            raise refusals[0]
        return None
