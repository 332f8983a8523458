"""What the hover and the lens on an input say of the sizes that the graph accepts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from shapelens.graph.model import Role
from shapelens.ide import names
from shapelens.ide.index import Index
from shapelens.ide.markup import Markup, one_line
from shapelens.ide.summaries import capped
from shapelens.repair.trial import Steps
from shapelens.shapes.dims import symbols
from shapelens.shapes.notation import identifier
from shapelens.shapes.tensor import Shape, show_shape

if TYPE_CHECKING:
    from shapelens.sizes.proof import Condition

MAX_TITLE = 160


def input_at(index: Index, offset: int) -> str | None:
    """The name of the graph's input that is defined at an offset."""
    nested = index.item_at(offset)
    site = index.site(nested) if nested and nested.graph is None else None
    if site is None or site.node.role is not Role.INPUT:
        return None
    use = names.use_at(index, offset)
    own = [name for name, port in index.snapshot.main.named_inputs().items() if port.site == site]
    chosen = [name for name in own if use and name == use.name] or own
    return chosen[0] if len(chosen) == 1 else None


def sections(index: Index, name: str, markup: Markup) -> Steps[list[list[str]]]:
    from shapelens.repair.sizing.accepted import accepted, accepted_if_changed, sized_inputs, verified_examples

    snapshot = index.snapshot
    if name not in (yield from sized_inputs(snapshot)):
        return []
    found = yield from accepted(snapshot)
    proof, shape = found.proof, found.proof.inputs[name]
    if proof.clash:
        return [[f"No size works: {markup.code(proof.clash.node.label)} refuses them all"]]

    def section(title: str, conditions: Iterable[Condition]) -> list[str]:
        lines = [f"{markup.text(c.words)} ({markup.code(c.node.label)})" for c in conditions]
        return [title, *capped(lines)] if lines else []

    nothing = "Every size works" if proof.complete else "No requirement was found"
    head = f"Sizes that the graph accepts for {markup.code(show_shape(shape))}:"
    said = [
        section(head, _on(shape, proof.conditions)) or [head, nothing],
        section("Trained weights fit only if:", _on(shape, found.for_weights)),
    ]
    examples = dict.fromkeys(show_shape(one[name]) for one in (yield from verified_examples(snapshot, found)))
    said[0] += ["For example " + " or ".join(map(markup.code, examples))] if examples else []
    if changed := (yield from accepted_if_changed(snapshot)):
        loose = changed.proof.inputs[name]
        fixed = tuple(new for new, old in zip(loose, shape, strict=True) if new != old)
        title = f"If the fixed dims of {markup.code(show_shape(loose))} are changed"
        said.append(
            section(title + ", at least" * (not changed.proof.complete) + ":", _on(fixed, changed.proof.conditions))
        )
        said.append(section("Trained weights then fit only if:", _on(fixed, changed.for_weights)))
    if proof.gaps:
        said.append(["Not followed, so the graph may need more:", *(markup.text(gap.message) for gap in proof.gaps)])
    return said


def title(index: Index, name: str) -> Steps[str]:
    from shapelens.repair.sizing.accepted import accepted

    found = yield from accepted(index.snapshot)
    proof, shape = found.proof, found.proof.inputs.get(name, ())
    if proof.clash:
        return "no size works"
    parts = [condition.words for condition in _on(shape, proof.conditions)]
    parts += [f"for trained weights, {condition.words}" for condition in _on(shape, found.for_weights)]
    text = one_line(" · ".join(parts), MAX_TITLE)
    if proof.complete:
        return text or ("every size works" if any(map(symbols, shape)) else "no free dim")
    return f"{text or 'no requirement found'} (not all was followed)"


def _on(shape: Shape, conditions: Iterable[Condition]) -> Iterator[Condition]:
    own = frozenset[str]().union(*map(symbols, shape))
    return (condition for condition in conditions if own.intersection(map(identifier, condition.names)))
