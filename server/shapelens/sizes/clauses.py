"""A set of sizes, or a choice of relations, as a Python expression and in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from shapelens.shapes.bounds import never_below
from shapelens.shapes.expr import Expr, Poly, from_terms
from shapelens.shapes.notation import grouped, identifier, write
from shapelens.sizes.comparisons import Choice, Relation
from shapelens.sizes.factors import factored
from shapelens.sizes.sets import ANY, HORIZON, Sizes, repeated
from shapelens.text.wording import alternatives

_MOST_LISTED = 6


class Clause(NamedTuple):
    condition: str
    words: str  # to follow "must be"
    sizes: Sizes


def clauses(name: str, sizes: Sizes) -> list[Clause]:
    """Conditions that together say a set. Each may have another node behind it."""
    name = identifier(name)
    parts = list(_parts(name, sizes))
    if len(parts) < 2:
        return parts[0] if parts else []
    condition = " or ".join(_wrapped(part) for part in parts)
    usual, *others = [" and ".join(clause.words for clause in part) for part in parts]
    return [Clause(condition, f"{usual} (or {', or '.join(others)})", sizes)]


def _wrapped(part: Sequence[Clause]) -> str:
    text = " and ".join(clause.condition for clause in part)
    return f"({text})" if len(part) > 1 else text


def _parts(name: str, sizes: Sizes) -> Iterator[list[Clause]]:
    """The most regular part first, and at the end the few sizes that are left over."""
    strays: list[int] = []
    while sizes:
        few = list(islice(sizes, _MOST_LISTED + 1))
        if len(few) <= _MOST_LISTED and (len(few) < 3 or few[-1] - few[0] >= len(few)):
            strays += few
            break
        first, last, period, mask = _widest(sizes)
        part = Sizes.of(period, [(first, last, mask)])
        if len(few := list(islice(part, 3))) < 3:
            strays += few
        else:
            yield [*_remainders(name, period, mask), *_limits(name, part, Sizes.of(period, [(1, HORIZON, mask)]))]
        sizes -= part
    if strays:
        strays.sort()
        condition = f"{name} == {strays[0]}" if len(strays) == 1 else f"{name} in {tuple(strays)}"
        yield [Clause(condition, _sensible_first(strays), Sizes.listed(strays))]


def _sensible_first(sizes: Sequence[int]) -> str:
    """A 1 far from the others works only because it broadcasts."""
    words = [f"{size:,}" for size in sizes]
    return (
        f"{alternatives(words[1:])} (or 1)" if len(sizes) > 1 and sizes[0] == 1 < sizes[1] - 1 else alternatives(words)
    )


def _widest(sizes: Sizes) -> tuple[int, int, int, int]:
    """The longest stretch with one pattern: its ends, its least period and the remainders."""
    run = max(sizes.runs, key=lambda run: run.last - run.first)
    period, mask = sizes.period, run.mask
    if run.last - run.first < period:  # too short to repeat
        gap = (Sizes.between(run.first) - sizes).at_least(run.first)
        period, mask, run = 1, 1, run._replace(last=(gap or HORIZON) - 1)
    for shorter in (n for n in range(1, period) if period % n == 0):
        if repeated(mask % (1 << shorter), shorter, period) == mask:
            period, mask = shorter, mask % (1 << shorter)
            break
    holes = Sizes.of(period, [(1, HORIZON, mask)]) - sizes
    return (holes.at_most(run.first) or 0) + 1, (holes.at_least(run.last) or HORIZON + 1) - 1, period, mask


def _remainders(name: str, period: int, mask: int) -> list[Clause]:
    if period == 1:
        return []
    kept = [r for r in range(period) if mask >> r & 1]
    starts = [r for r in kept if not mask >> (r - 1) % period & 1]
    first, last = starts[0], starts[0] + len(kept) - 1
    words = f"{alternatives(list(map(str, kept)))} more than a multiple of {period}"
    if len(kept) == 1:
        condition = f"{name} % {period} == {first}"
        words = words if first else f"a multiple of {period}"
        words = ("odd" if first else "even") if period == 2 else words
    elif len(starts) > 1 or len(kept) == 2:
        condition = f"{name} % {period} in {tuple(kept)}"
    elif last < period:
        condition = f"{first} <= " * (first > 0) + f"{name} % {period} <= {last}"
        words = f"{first} to {last} more than a multiple of {period}"
    else:
        condition = f"({name} + {period - first}) % {period} < {len(kept)}"
        words = f"a multiple of {period} or up to {period - first} less" + f" or {last - period} more" * (last > period)
    return [Clause(condition, words, Sizes.of(period, [(1, HORIZON, mask)]))]


def _limits(name: str, part: Sizes, pattern: Sizes) -> list[Clause]:
    low, high = part.first > pattern.first, not part.endless
    sizes = (Sizes.between(part.first) if low else ANY) & (Sizes.between(1, part.last) if high else ANY)
    if low and high:
        return [Clause(f"{part.first} <= {name} <= {part.last}", f"from {part.first:,} to {part.last:,}", sizes)]
    if high:
        return [Clause(f"{name} <= {part.last}", f"at most {part.last:,}", sizes)]
    return [Clause(f"{name} >= {part.first}", f"at least {part.first:,}", sizes)] if low else []


def written(p: Poly) -> str:
    """As a product, where that is shorter."""
    scale, factors = factored(p)
    product = " * ".join([*[str(scale)] * (scale != 1), *map(grouped, factors)])
    return min(write(p), product, key=len) if factors else write(p)


def condition_of(choice: Choice) -> str:
    relations = [_balanced(relation) for relation in choice]
    numbers = sorted(right for kind, _, right in relations if kind == "==" and isinstance(right, int))
    if len(numbers) == len(relations) > 1 and len({relation.left for relation in relations}) == 1:
        return f"{written(relations[0].left)} in {tuple(numbers)}"
    guards = (f"{written(r.right)} > 0 and " * (len(relations) > 1 and _may_divide_by_zero(r)) for r in relations)
    return " or ".join(guard + _relation(relation) for guard, relation in zip(guards, relations, strict=True))


def words_of(choice: Choice) -> str:
    """The relations that hold only because 1 broadcasts come last."""
    relations = sorted(map(_balanced, choice), key=lambda relation: relation.kind == "==" and relation.right == 1)
    by_subject: dict[str, list[str]] = {}
    for kind, left, right in relations:
        verb = {"==": "", ">=": "at least ", "%": "a multiple of "}[kind]
        if kind == ">=" and isinstance(left, int):
            verb, left, right = "at most ", right, left
        amount = f"{right:,}" if isinstance(right, int) else written(right)
        by_subject.setdefault(written(left), []).append(verb + amount)
    return ", or ".join(f"{subject} must be {', or '.join(words)}" for subject, words in by_subject.items())


def _may_divide_by_zero(relation: Relation) -> bool:
    return relation.kind == "%" and not never_below(relation.right, 1, 1)


def _relation(relation: Relation) -> str:
    kind, left, right = relation
    if kind == "%":
        top, bottom = (
            text if text.isidentifier() or text.isdigit() else f"({text})" for text in map(written, (left, right))
        )
        return f"{top} % {bottom} == 0"
    if kind == ">=" and isinstance(left, int):
        return f"{written(right)} <= {left}"
    return f"{written(left)} {kind} {written(right)}"


def _balanced(relation: Relation) -> Relation:
    """`total - past - new == 0` as `total == past + new`."""
    kind, left, right = relation
    if (
        kind == "%"
        or not isinstance(gap := left - right, Expr)
        or any(len(factored(p).factors) > 1 for p in (left, right))
    ):
        return relation
    if len({scale > 0 for monomial, scale in gap.terms if monomial}) == 1:
        return relation
    more = from_terms({monomial: scale for monomial, scale in gap.terms if scale > 0})
    less = more - gap
    return (
        Relation(kind, less, more)
        if kind == "==" and len(write(less)) < len(write(more))
        else Relation(kind, more, less)
    )
