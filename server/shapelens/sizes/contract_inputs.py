"""Finds the dims of a graph's inputs that a contract's symbols mean."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from shapelens.engine.site import Port
from shapelens.engine.snapshot import Snapshot
from shapelens.shapes.dims import Dim, is_known, symbol, symbols
from shapelens.shapes.layout import axis_word
from shapelens.shapes.tensor import Shape
from shapelens.sizes.inputs import all_free, inputs_of


class Static(NamedTuple):
    """A dim that the contract names, and that keeps its number."""

    name: str
    size: int
    input: str
    port: Port


class ContractInputs(NamedTuple):
    shapes: dict[str, Shape]
    static: list[Static]
    names: list[str]  # all that a contract could use


def contract_inputs(snapshot: Snapshot) -> ContractInputs:
    """A size that is given or tried for a dim does not narrow what the contract says of that dim."""
    contract = snapshot.options.contract
    ranged = {term.name for term in contract.sizes}
    used = ranged.union(*(symbols(dim) for term in contract.outputs for dim in term.shape))
    ports, inputs = snapshot.main.named_inputs(), inputs_of(snapshot)
    declared: dict[str, Shape] = {}
    for name, x in inputs.items():
        if x.shape is not None:
            given, own = snapshot.given.get(name), ports[name].site.rule_outputs[ports[name].output :]
            shape = (given and given.symbolic) or x.shape
            stated = own[0].shape if own else None
            declared[name] = stated if stated is not None and len(stated) == len(shape) else (None,) * len(shape)
            inputs[name] = x.with_shape(tuple(_restored(shape, declared[name], used)))
    free = {name for x in inputs.values() for dim in x.shape or () for name in symbols(dim)}
    found = ContractInputs({}, [], [])
    for name, named in all_free(inputs).items():
        dims = list(inputs[name].shape or ())
        for axis, dim in enumerate(dims):
            found.names.extend(sorted(symbols(named[axis])))
            meant = sorted(({axis_word(inputs[name], axis), *symbols(named[axis])} & used) - free)
            is_fixed = isinstance(declared[name][axis], int) and not snapshot.dialect.resizes_inputs
            number = declared[name][axis] if is_fixed else dim
            if meant and isinstance(number, int) and (is_fixed or meant[0] not in ranged):
                found.static.append(Static(meant[0], number, name, ports[name]))
                dims[axis] = number
            elif meant and not symbols(dim):
                dims[axis] = symbol(meant[0])
            elif not is_known(dim):
                dims[axis] = named[axis]
        found.shapes[name] = tuple(dims)
    return found


def _restored(shape: Shape, declared: Shape, used: set[str]) -> Iterator[Dim]:
    for dim, own in zip(shape, declared, strict=True):
        yield own if symbols(own) & used and not symbols(dim) & used else dim
