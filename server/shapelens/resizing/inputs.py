"""Which input axes change, and which of them count samples."""

from __future__ import annotations

import re
from collections.abc import Mapping

from shapelens.engine.site import Net, Port
from shapelens.resizing.factors import Factor, Moved, Refusal
from shapelens.shapes.dims import Dim, Expr, show, symbol
from shapelens.shapes.tensor import Shape

_BATCH = re.compile(r"batch", re.IGNORECASE)
_EXTENT = re.compile(r"seq|time|len|frame|step|token|height|width|^[thw]$", re.IGNORECASE)


def moved_inputs(net: Net, new: Mapping[str, Shape]) -> tuple[dict[Port, Moved], dict[str, Dim]]:
    """The inputs of a graph at its old shapes as they become.

    A batch is always followed as a symbol, to tell it from sizes that equal it. The second result binds those symbols.
    """
    ports = {name: port for name, port in net.named_inputs().items() if name in new}
    olds = {name: port.site.output(port.output) for name, port in ports.items()}
    changes = [
        (name, axis, olds[name].dim(axis), dim)
        for name in ports
        for axis, dim in enumerate(new[name])
        if dim != olds[name].dim(axis)
    ]
    leading = {(old, dim) for name, axis, old, dim in changes if axis == 0 and _is_batch(dim, True)}
    numbers: dict[str, Dim] = {}
    factors: dict[str, list[Factor]] = {name: [] for name in ports}
    for name, axis, old, dim in changes:
        first = not any(factor.batch for factor in factors[name])
        like = (old, dim) in leading and (axis == 0 or old == 1 or isinstance(dim, Expr))
        if first and (like or _is_batch(dim, old == 1 and not leading)):
            if not isinstance(dim, Expr):
                numbers[f"batch_{show(old)}_to_{show(dim)}"] = dim
                dim = symbol(f"batch_{show(old)}_to_{show(dim)}")
            factors[name].append(Factor(axis, 1, old, dim, "the batch", batch=True))
        elif old == 1:
            reason = f"Axis {axis} of '{name}' is 1 and no batch, so what was folded for it looks like any broadcast"
            raise Refusal(ports[name].site, reason)
        else:
            factors[name].append(Factor(axis, 1, old, dim, f"axis {axis} of '{name}'"))
    moved = {}
    for name, port in ports.items():
        dims = {factor.axis: factor.new for factor in factors[name]}
        shape = tuple(dims.get(axis, dim) for axis, dim in enumerate(new[name]))
        moved[port] = Moved(olds[name].with_shape(shape) if dims else olds[name], tuple(factors[name]))
    return moved, numbers


def _is_batch(new: Dim, likely: bool) -> bool:
    """A symbol's name has the last word."""
    name = show(new)
    return bool(_BATCH.search(name)) or (likely and not _EXTENT.search(name))
