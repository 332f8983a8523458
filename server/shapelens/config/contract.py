"""A contract: the sizes that must run, and the shapes that the outputs then have."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from shapelens.shapes.dims import parse_dim, show
from shapelens.shapes.tensor import Shape
from shapelens.syntax.usage import UsageError

MAX_SIZE = 10**9
MAX_STEP = 1 << 16
MAX_LISTED = 256


class SizeTerm(NamedTuple):
    name: str
    sizes: Sequence[int]  # a range or a tuple, ascending
    source: str  # where it is written, as file:line:column


class OutputTerm(NamedTuple):
    name: str
    shape: Shape
    source: str


class Contract(NamedTuple):
    sizes: tuple[SizeTerm, ...] = ()
    outputs: tuple[OutputTerm, ...] = ()


def read_sizes(written: Mapping[str, int] | Sequence[int]) -> Sequence[int]:
    """A list, or `from`, `to` and `step`. Raises UsageError."""
    numbers = [written["from"], written["to"]] if isinstance(written, Mapping) else written
    if not 0 < len(numbers) <= MAX_LISTED:
        raise UsageError(f"a list has 1 to {MAX_LISTED} sizes")
    if not all(isinstance(size, int) and 0 < size <= MAX_SIZE for size in numbers):
        raise UsageError(f"the sizes of a contract are from 1 to {MAX_SIZE:,}; check any other with --dim")
    if not isinstance(written, Mapping):
        return tuple(sorted(set(written)))
    (first, last), step = numbers, written.get("step", 1)
    if first > last:
        raise UsageError(f"there is no size from {first} to {last}")
    if not 0 < step <= MAX_STEP:
        raise UsageError(f"a step is from 1 to {MAX_STEP:,}")
    return range(first, last + 1, step)


def contract_to_json(contract: Contract) -> dict[str, Any]:
    def written(sizes: Sequence[int]) -> object:
        return {"from": sizes[0], "to": sizes[-1], "step": sizes.step} if isinstance(sizes, range) else list(sizes)

    return {
        "sizes": [[name, written(sizes), source] for name, sizes, source in contract.sizes],
        "outputs": [[name, list(map(show, shape)), source] for name, shape, source in contract.outputs],
    }


def contract_from_json(layer: Mapping[str, Any], base: Contract) -> Contract:
    """A term replaces the one of `base` that has its name. Raises UsageError."""
    try:
        sizes = [SizeTerm(str(name), read_sizes(written), str(at)) for name, written, at in layer["sizes"]]
        outputs = [OutputTerm(str(name), tuple(map(parse_dim, dims)), str(at)) for name, dims, at in layer["outputs"]]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"option 'contract' is malformed: {error}") from error
    return Contract(
        tuple({term.name: term for term in (*base.sizes, *sizes)}.values()),
        tuple({term.name: term for term in (*base.outputs, *outputs)}.values()),
    )
