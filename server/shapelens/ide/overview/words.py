"""What a box and the panel say of one node. It comes from what the rule noted, never from an operator's name."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping

from shapelens.engine.site import Site
from shapelens.graph.model import Graph, Role
from shapelens.graph.uses import Contraction, DimsUse, WindowUse
from shapelens.ide.index import title
from shapelens.ide.markup import one_line
from shapelens.repair.sizing.spelling import Spelling
from shapelens.shapes.dims import Expr
from shapelens.shapes.dtypes import is_float
from shapelens.shapes.tensor import Tensor

MAX_ELEMENTS = 16
MAX_DIM = 80  # characters
MAX_TEXT = 200
MAX_NESTING = 4
TIMES = "\N{MULTIPLICATION SIGN}"

_NUMBERING = re.compile(r"(?:^node_)|[_0-9]+$")


def shape_text(spelling: Spelling, tensor: Tensor) -> str | None:
    return None if tensor.dtype is None and tensor.shape is None else spelling.tensor(tensor, MAX_DIM)


def value_text(spelling: Spelling, tensor: Tensor) -> str | None:
    if tensor.value is None:
        return None
    text = _written(spelling, tensor.value)
    return text[1:-1] if tensor.shape == () else text


def attributes(spelling: Spelling, site: Site) -> list[tuple[str, str]]:
    return [(str(name), one_line(_written(spelling, value), MAX_TEXT)) for name, value in site.node.attrs.items()]


def short_name(site: Site, modules: str) -> str:
    """The modules that no group shows, and the end of its name unless that only numbers its operator."""
    name = title(site.node)
    if site.node.role is not Role.OPERATOR:
        return name
    end = name.rpartition("/")[2]
    is_plain = _NUMBERING.sub("", end).lower() == _NUMBERING.sub("", site.node.written_op).lower()
    return "/".join(filter(None, [modules, "" if is_plain else end]))


def kind(site: Site) -> str:
    """For its colour."""
    role = site.node.role.value
    if site.node.role is not Role.OPERATOR:
        return role
    uses = set(map(type, site.uses))
    return "product" if Contraction in uses else "window" if WindowUse in uses else "dims" if DimsUse in uses else ""


def note(spelling: Spelling, site: Site, folded: Container[Site]) -> str:
    """A few words to follow the operator: "to [batch, 12, 32]", a window, or the small values folded into it."""
    if site.node.role is not Role.OPERATOR:
        return ""
    certain = site.certain
    for use in site.uses if certain.received == site.received else ():
        if isinstance(use, WindowUse) and use.window.kernel:
            kernel = TIMES.join(map(spelling.text, use.window.kernel))
            stride = TIMES.join(map(str, use.window.stride))
            kernel = kernel if len(use.window.kernel) > 1 else f"kernel {kernel}"
            steps = set(use.window.stride)
            return kernel if steps <= {1} else f"{kernel} /{steps.pop() if len(steps) == 1 else stride}"
        if isinstance(use, DimsUse) and use.kind == "order":
            return _written(spelling, use.dims)
        if isinstance(use, DimsUse) and use.kind in ("reshape", "size"):
            return f"to {_written(spelling, certain.output(use.output).shape or use.dims)}"
    given = zip(site.origins(), certain.received, strict=False)
    tensors = (tensor for port, tensor in given if port and tensor and port.site in folded)
    values = (value_text(spelling, tensor) for tensor in tensors if tensor.size == 1 or not is_float(tensor.dtype))
    return ", ".join(value for value in values if value and len(value) <= MAX_DIM // 2)


def _written(spelling: Spelling, value: object, depth: int = 0) -> str:
    if value is None or isinstance(value, Expr):
        return spelling.text(value, MAX_DIM)
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, int | str):
        return str(value)[:MAX_TEXT]
    if isinstance(value, Tensor):
        return value_text(spelling, value) or str(value)
    if isinstance(value, Graph):
        return f"graph {value.name}"
    if depth < MAX_NESTING and isinstance(value, Mapping):
        if len(value) == 1:
            return _written(spelling, next(iter(value.values())), depth + 1)
        return "{" + _listed(f"{key}: {_written(spelling, held, depth + 1)}" for key, held in value.items()) + "}"
    if depth < MAX_NESTING and isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return f"[{_listed(_written(spelling, held, depth + 1) for held in value[: MAX_ELEMENTS + 1])}]"
    return "…"


def _listed(texts: Iterable[str]) -> str:
    listed = list(texts)
    return ", ".join(listed[:MAX_ELEMENTS]) + ", …" * (len(listed) > MAX_ELEMENTS)
