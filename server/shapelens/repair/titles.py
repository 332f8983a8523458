"""The title of a fix: what changes, and what results."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.engine.trial import Trial
from shapelens.graph.uses import DimsUse, WindowUse
from shapelens.repair.candidate import Change, Harm
from shapelens.repair.records.refresh import counted
from shapelens.shapes.dims import show
from shapelens.shapes.tensor import Shape, Tensor, show_shape


def mended_output(change: Change, trial: Trial) -> Tensor:
    """The changed node's output after the change, as far as it is known."""
    site, use = change.site, change.use
    output = use.output if isinstance(use, DimsUse) else 0
    if site.net == trial.net:
        return trial.of(site).output(output)
    return site.output(output).with_shape(change.shape)


def title(changes: Sequence[Change], words: Sequence[str], trial: Trial, *, refreshed: int, retrains: bool) -> str:
    if len(changes) > 2:
        text = f"Set {words[0]} on '{changes[0].site.node.label}' and {len(changes) - 1} more nodes"
    else:
        parts = [f"{said} on '{c.site.node.label}'{_result(c, trial)}" for c, said in zip(changes, words, strict=True)]
        text = "Set " + " and ".join(parts)
    if refreshed:
        text += f", and refresh {counted(refreshed)}"
    return text + ("; needs retraining" if retrains else "")


def with_harm(title: str, harm: Harm | None) -> str:
    return f"{title}; {harm.words}" if harm else title


def _result(change: Change, trial: Trial) -> str:
    use = change.use
    output = use.output if isinstance(use, DimsUse) else 0
    before, after = change.site.certain.output(output), mended_output(change, trial)
    if after.shape is None:
        return ""
    old, new = show_shape(before.shape), show_shape(after.shape)
    if isinstance(use, WindowUse):
        old, new = (_sizes(tuple(map(tensor.dim, use.axes))) for tensor in (before, after))
    return f" (gives {new})" if old == new or "?" in old or before.shape is None else f" ({old} -> {new})"


def _sizes(sizes: Shape) -> str:
    plain = all(size is None or isinstance(size, int) for size in sizes)
    return ("x" if plain else " by ").join(map(show, sizes))
