"""What a rule needs of dims that it cannot decide.

A check asks `unequal`, `below` or `indivisible`, and refuses its node if the answer is yes. Where the answer depends on
the symbols it is no, and the condition goes to the listener. There is one only while sizes are being proved, so the
shared mathematics needs no context, and a keystroke pays nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple, TypeAlias

from shapelens.shapes.dims import Dim, differ, less, mod, product


class Comparison(NamedTuple):
    """With "%", `left` is a multiple of `right`."""

    kind: Literal["==", ">=", "%"]
    left: Dim
    right: Dim

    @property
    def refuted(self) -> bool:
        if self.kind == ">=":
            return bool(less(self.left, self.right))
        return differ(self.left, self.right) if self.kind == "==" else differ(mod(self.left, self.right), 0)


Requirement: TypeAlias = tuple[Comparison, ...]  # one of them must hold; empty if it cannot be stated


class Lookup(NamedTuple):
    """Elements are picked from input 0."""

    entries: Dim
    unchecked: bool  # the indices come of positions that were not followed


class Listener(NamedTuple):
    heard: list[Requirement]
    lookups: list[Lookup]
    least: Callable[[Dim], int | None]  # of a dim, at the sizes that earlier nodes accept
    elements: Callable[[Sequence[Dim]], Dim] = product  # of a shape, at those sizes


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def advisory() -> Iterator[None]:
    """Around checks whose refusal becomes a warning, or is caught: what they need is no requirement."""
    listener = _listener.get()
    with listening(listener and listener._replace(heard=[], lookups=[])):
        yield


def is_proving() -> bool:
    return _listener.get() is not None


def may_fall_below(dim: Dim, limit: int) -> bool:
    """Whether a rule must allow for a tiny size, which a dim as people read it leaves out. Only while proving."""
    listener = _listener.get()
    if listener is None or dim is None or isinstance(dim, int):
        return False
    least = listener.least(dim)
    return least is None or least < limit


def element_count(shape: Sequence[Dim]) -> Dim:
    """The product. A proof knows which divisions came out even, as that for a reshape's -1 did, and undoes them."""
    listener = _listener.get()
    return product(shape) if listener is None else listener.elements(shape)


def breaks(*alternatives: Comparison) -> bool:
    """Whether no size meets any of these. Otherwise one of them is required."""
    if all(comparison.refuted for comparison in alternatives):
        return True
    require(*alternatives)
    return False


def require(*alternatives: Comparison) -> None:
    """States a requirement whose refusal the rule has seen to by itself."""
    if (listener := _listener.get()) is not None:
        listener.heard.append(alternatives)


def unstated(*dims: Dim) -> None:
    """Says that the rule needs something of these dims that no comparison expresses, which leaves a proof open."""
    if is_proving() and not all(isinstance(dim, int) for dim in dims):
        require()


def looks_up(entries: Dim, *, unchecked: bool) -> None:
    if (listener := _listener.get()) is not None:
        listener.lookups.append(Lookup(entries, unchecked))


def unequal(a: Dim, b: Dim) -> bool:
    if isinstance(a, int) and isinstance(b, int):
        return a != b
    return (a is None or a != b) and breaks(Comparison("==", a, b))


def below(a: Dim, least: Dim) -> bool:
    if isinstance(a, int) and isinstance(least, int):
        return a < least
    return breaks(Comparison(">=", a, least))


def indivisible(a: Dim, divisor: Dim) -> bool:
    if isinstance(a, int) and isinstance(divisor, int):
        return divisor != 0 and a % divisor != 0
    return divisor != 1 and breaks(Comparison("%", a, divisor))
