"""What Triton cannot say: the model loads, but its nodes refuse sizes that the config allows."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.dialects.triton.entries import entries
from shapelens.dialects.triton.folders import Folder
from shapelens.dialects.triton.message import show
from shapelens.dialects.triton.signature import batch_limit, tensors_of
from shapelens.graph.diagnostic import Diagnostic
from shapelens.graph.files import Digest, Refusal
from shapelens.syntax.tree import Place


def request_faults(folder: Folder, path: str, model: Digest) -> Iterator[Diagnostic]:
    """For a config that agrees with its model."""
    config, limit = folder.config, batch_limit(folder.config, model)
    if limit is None:
        return
    inputs = {e.name: e for e in entries(config, "input") if e.name and not e.message.value("allow_ragged_batch")}
    wanted = {name: one for name, one in tensors_of(model, "input").items() if one.shape and not one.has_default}
    pinned: dict[str, list[int | None]] = {}
    for name, one in wanted.items():
        written = inputs[name].shape if name in inputs else None
        if written is not None or not config.all("input"):
            full = [None] * len(one.likely) if written is None else [*[None] * (limit > 0), *written]
            pinned[name] = [dim if own == -1 != dim else None for dim, own in zip(full, one.likely, strict=False)]
    if any(map(any, pinned.values())) and (refusal := folder.files.refusal(path, pinned)):
        entry = inputs[next(name for name, axis in refusal.axes if pinned[name][axis])]
        said = f"every request fails, since {entry} is pinned to {show(entry.shape or ())}"
        yield _refused(said, path, refusal, entry.message.place(entry.shape_field))
        return
    # A requirement that holds at both ends and at two neighbouring sizes rarely fails between them.
    for batch in sorted({size for size in (limit, limit - 1, 2, 1) if 1 <= size <= limit}, reverse=True):
        if refusal := folder.files.refusal(path, {name: [batch, *dims[1:]] for name, dims in pinned.items()}):
            said = f"a batch of {batch} fails, which max_batch_size {limit} allows"
            yield _refused(said, path, refusal, config.place("max_batch_size"))
            return


def _refused(said: str, path: str, refusal: Refusal, place: Place) -> Diagnostic:
    message = f"The model loads, but {said}: for the node '{refusal.node}' of {path}, {refusal.words}"
    return Diagnostic(
        "refused-size", "warning", f"{message}. `shapelens resize` may free the model", place, refusal.node
    )
