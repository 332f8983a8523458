"""The solver against brute force, and its conditions as people read them."""

import random
from itertools import product

import pytest

from shapelens.shapes.dims import maximum, minimum, parse_dim, symbol
from shapelens.sizes.clauses import clauses, condition_of
from shapelens.sizes.comparisons import Relation, value_at
from shapelens.sizes.periodic import least_value, solutions, staircase
from shapelens.sizes.sets import ANY, Sizes
from shapelens.sizes.solver import Solver


def relation(text):
    kind = next(kind for kind in ("==", ">=", "|") if kind in text)
    left, right = map(parse_dim, text.split(kind))
    return Relation("%", right, left) if kind == "|" else Relation(kind, left, right)


def solved(choices):
    """The conditions, or None if no size is left."""
    solver = Solver()
    if not all(solver.add(choice, index) for index, choice in enumerate(choices)):
        return None
    solver = solver.tidied()
    alone = [c.condition for name, sizes in sorted(solver.stated.items()) for c in clauses(name, sizes)]
    return alone + [condition_of(joint.choice) for joint in solver.joint]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("2 * (h // 2) == h; 2 * (h // 4) == h // 2", ["h % 4 == 0"]),
        ("min(s, 131072) == s", ["s <= 131072"]),
        ("h // 32 >= 1; 32 | h", ["h % 32 == 0"]),
        ("2 * ((h + 7) // 8) == (h + 3) // 4", ["(h + 3) % 8 < 4"]),
        ("s == 77 or s == 1", ["s in (1, 77)"]),
        ("total == past + new; 2 * total == 2 * past + 2 * new", ["total == new + past"]),
        ("768 * b * (h // 16) * (w // 16) == 150528 * b", ["(h // 16) * (w // 16) == 196"]),
        ("b * h * w == 64 * b * (h // 8) * (w // 8)", ["h % 8 == 0", "w % 8 == 0"]),
        ("b * s == 9; s == 9 or s == 1; b == 1", ["b == 1", "s == 9"]),
        ("h * w >= 4; h * w >= 300", ["h * w >= 300"]),
        ("h >= 10; 20 >= h", ["10 <= h <= 20"]),
        ("2 | h; 2 | h + 1", None),
    ],
)
def test_conditions_come_out_as_a_person_would_write_them(given, said):
    assert solved([tuple(map(relation, part.split(" or "))) for part in given.split(";")]) == said


def stairs(rng, name):
    dim = symbol(name)
    for _ in range(rng.randint(0, 3)):
        number = rng.randint(1, 4)
        dim = rng.choice(
            [(dim + rng.randint(-2, 3)) // number, dim * number, maximum(dim, number), minimum(dim, 6 * number)]
        )
    return dim


@pytest.mark.parametrize("seed", range(40))
def test_one_symbol_is_solved_exactly(seed):
    rng = random.Random(seed)
    for _ in range(10):
        p, sizes = stairs(rng, "h") - stairs(rng, "h"), Sizes.between(rng.randint(1, 9), 200, rng.randint(1, 4))
        at = {size: value_at(p, {"h": size}) for size in (*range(1, 201), 10**6, 10**6 + 1)}
        zeros = solutions(p)
        assert [size in zeros for size in at] == [value == 0 for value in at.values()]
        assert [size in solutions(p, True) for size in at] == [value >= 0 for value in at.values()]
        assert least_value(p, sizes) == min(at[size] for size in sizes)
        if (form := staircase(p, "h", sizes)) is not None:
            assert all(value_at(form, {"h": size}) == at[size] for size in sizes)
        said = " and ".join(f"({c.condition})" for c in clauses("h", zeros)) if zeros and not zeros >= ANY else None
        assert said is None or all(eval(said, {"h": size}) == (value == 0) for size, value in at.items())


@pytest.mark.parametrize("seed", range(60))
def test_the_conditions_hold_exactly_where_all_that_was_added_does(seed):
    rng = random.Random(seed)

    def side():
        h, w = stairs(rng, "h"), stairs(rng, "w")
        return rng.choice([h, w, h * w, h * w, h + w, rng.choice([1, 4, 6, 12])])

    def choice():
        kinds = rng.choices(["==", ">=", "%"], k=rng.choice([1, 1, 2]))
        return tuple(Relation(kind, side(), maximum(side(), 0) if kind == "%" else side()) for kind in kinds)

    choices = [choice() for _ in range(rng.randint(1, 3))]
    said = solved(choices)
    for h, w in product(range(1, 20), repeat=2):
        sizes = {"h": h, "w": w}
        try:
            holds = said is not None and all(eval(condition, {}, sizes) for condition in said)
        except ZeroDivisionError:
            holds = False
        assert holds == all(any(r.holds(sizes) for r in choice) for choice in choices), (choices, said, sizes)
