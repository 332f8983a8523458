"""Comparing, replacing and showing tensors that have strides, ranges or parts."""

from __future__ import annotations

from typing import Any

from shapelens.dialects.migraphx import strides
from shapelens.dialects.migraphx.sizes import (
    Range,
    Size,
    disjoint,
    dynamic,
    high,
    is_dynamic,
    is_static,
    low,
    show_sizes,
    sizes_differ,
    sizes_of,
)
from shapelens.shapes.compare import contradicts, merge_tensors
from shapelens.shapes.dims import differ, merge, to_json
from shapelens.shapes.tensor import Shape, Tensor, show_shape


def reconcile(inferred: Tensor, recorded: Tensor) -> Tensor | None:
    if contradicts(inferred, recorded):
        return None
    if inferred.inner is not None and recorded.inner is not None:
        parts = tuple(filter(None, map(reconcile, inferred.inner, recorded.inner)))
        return inferred._replace(inner=parts) if len(parts) == len(inferred.inner) == len(recorded.inner) else None
    merged = merge_tensors(inferred, recorded)
    if recorded.shape is None:
        return merged
    if not (is_static(inferred) or is_dynamic(inferred)):
        return merged._replace(strides=recorded.strides, extra=recorded.extra)
    pairs = list(zip(sizes_of(inferred), sizes_of(recorded), strict=True))
    if is_dynamic(inferred):
        if any(sizes_differ(*pair) for pair in pairs):
            return None
        return dynamic(merged.dtype, [ours if theirs is None else theirs for ours, theirs in pairs])
    if is_dynamic(recorded):
        return None if any(disjoint(*pair) for pair in pairs) else merged
    return _with_strides(merged, recorded)


def _with_strides(x: Tensor, recorded: Tensor) -> Tensor | None:
    """Releases differ on the stride of a dim of 1, which places nothing. The printed one decides later layouts."""
    if x.strides is None or recorded.strides is None or 0 in (x.shape or ()):
        return x._replace(strides=recorded.strides or x.strides)
    axes = list(zip(x.shape or (), x.strides, recorded.strides, strict=True))
    if any(differ(length, 1) and differ(ours, theirs) for length, ours, theirs in axes):
        return None
    return x._replace(strides=tuple([merge(theirs, ours) for _, ours, theirs in axes]))


def override(declared: Tensor, shape: Shape, dtype: str | None) -> Tensor:
    """A static shape, in the parameter's own layout where that still applies."""
    dtype = dtype or declared.dtype
    if is_dynamic(declared) and shape == declared.shape and None in shape:
        return declared._replace(dtype=dtype)
    if is_static(declared) and shape == declared.shape:
        return declared._replace(dtype=dtype)
    if not shape:
        return strides.scalar(dtype)
    if len(shape) == declared.rank and strides.is_transposed(declared) and strides.is_packed(declared):
        return strides.like(declared, shape)._replace(dtype=dtype)
    return strides.standard(dtype, shape)


def show(x: Tensor) -> str:
    if x.inner is not None:
        return f"({', '.join(map(show, x.inner))})"
    if is_dynamic(x):
        return f"dynamic {x.dtype or '?'}{show_sizes(sizes_of(x))}"
    return f"{x} with strides {show_shape(x.strides)}" if x.strides else str(x)


def describe(x: Tensor) -> list[str]:
    if x.inner is not None:
        return [f"element {index}: {show(part)}" for index, part in enumerate(x.inner)]
    if is_dynamic(x):
        tuned = [(axis, size.optimals) for axis, size in enumerate(sizes_of(x)) if isinstance(size, Range)]
        optimals = [f"optimal sizes of axis {axis}: {show_shape(sizes)}" for axis, sizes in tuned if sizes]
        return [f"dynamic: {show_sizes(sizes_of(x))}", *optimals]
    if x.strides is None:
        return []
    if not x.strides:
        return ["no value"]
    kind = _kind(x)
    return [f"strides {show_shape(x.strides)}" + (f": {kind}" if kind else "")]


def _kind(x: Tensor) -> str:
    if strides.is_scalar(x):
        return "scalar"
    if strides.is_standard(x):
        return "standard"
    broadcast = strides.is_broadcast(x)
    words = {
        "transposed": strides.is_transposed(x),
        "broadcast": broadcast,
        "not packed": not broadcast and strides.is_packed(x) is False,
    }
    return ", ".join(word for word, holds in words.items() if holds)


def json_fields(x: Tensor) -> dict[str, Any]:
    fields: dict[str, Any] = {"strides": _json(x.strides)}
    if is_dynamic(x):
        fields["ranges"] = list(map(_ends, sizes_of(x)))
    if x.inner is not None:
        fields["tuple"] = [{"dtype": part.dtype, "shape": _json(part.shape), **json_fields(part)} for part in x.inner]
    return fields


def _json(dims: Shape | None) -> list[int | str | None] | None:
    return None if dims is None else list(map(to_json, dims))


def _ends(size: Size) -> list[int | str | None]:
    return [to_json(low(size)), to_json(high(size))]
