import operator
import pickle
import random

import pytest

from shapelens.shapes import dims
from shapelens.shapes.dims import differ, evaluate, less, merge, parse_dim, show, symbol
from tests.shapes.support import h, n, s

OPERATIONS = [dims.add, dims.sub, dims.mul, dims.floordiv, dims.ceildiv, dims.truncdiv, dims.mod]
OPERATIONS += [dims.minimum, dims.maximum, dims.floordiv, dims.add]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("((h+1)//2+1)//2", "(h + 3) // 4"),
        ("(4*n*s)//(2*n)", "2 * s"),
        ("(4*n*s)//(3*n)", "s + s // 3"),
        ("(n*s+n)//n", "s + 1"),
        ("(n*s+n)//(2*s+2)", "n // 2"),
        ("(h//2)*(s//2)*8//(h//2)", "8 * (s // 2)"),
        ("(h-1)//2+1", "(h + 1) // 2"),
        ("-(-h//3)", "(h + 2) // 3"),
        ("h%7 + h//7*7", "h"),
        ("(h + (7 - h%7)%7) // 7", "(h + 6) // 7"),
        ("(6*h+1)%3", "1"),
        (f"min(s, {2**63 - 1})", "s"),
        (f"min(2*s, {2**31 - 1})", "2 * s"),
        ("max(s, 0)", "s"),
        ("min(s, s+1)", "s"),
        ("min(h, h//2)", "h // 2"),
        ("max(s, min(s, 512))", "s"),
        ("max(max(s, n), s)", "max(n, s)"),
        ("max(h - h//2, (h+1)//2)", "(h + 1) // 2"),
        ("8 - h", "8 - h"),
        ("-(h//2)", "-(h // 2)"),
        ("n - n", "0"),
        ("?", "?"),
    ],
)
def test_normal_forms(text, shown):
    assert show(parse_dim(text)) == shown


def random_dim(rng, depth):
    """A dim, and a function that computes it from plain integers."""
    if depth == 0 or rng.random() < 0.15:
        leaf = rng.choice(["n", "h", "h", rng.randint(-4, 9), rng.randint(2, 4)])
        return (symbol(leaf), lambda env: env[leaf]) if isinstance(leaf, str) else (leaf, lambda env: leaf)
    operation = rng.choice(OPERATIONS)
    (a, f), (b, g) = random_dim(rng, depth - 1), random_dim(rng, rng.choice([0, depth - 1]))
    return operation(a, b), lambda env: operation(f(env), g(env))


def test_simplifying_and_printing_keep_the_value():
    rng, checked = random.Random(1), 0
    for _ in range(600):
        dim, compute = random_dim(rng, 3)
        if dim is None:
            continue
        code = compile(show(dim), "dim", "eval")
        for _ in range(5):
            env = {"n": rng.randint(1, 4), "h": rng.randint(1, 30)}
            if (expected := compute(env)) is not None:
                assert evaluate(dim, env) == eval(code, dict(env)) == expected, (dim, env)
                checked += 1
    assert checked > 2000


def test_proofs_hold_from_zero_up():
    rng, proved = random.Random(2), 0
    for _ in range(800):
        a, b = random_dim(rng, 2)[0], random_dim(rng, 2)[0]
        unequal, below = differ(a, b), less(a, b)
        for env in ({"n": x, "h": y} for x in (0, 1, 3) for y in (0, 1, 2, 7)):
            x, y = evaluate(a, env), evaluate(b, env)
            if x is not None and y is not None:
                assert not (unequal and x == y), (a, b, env)
                assert below in (None, x < y), (a, b, env)
        proved += unequal
    assert proved > 100


def test_integer_division_rounds_each_way():
    pairs = [(7, 2), (-7, 2), (7, -2), (-7, -2), (1, 0)]
    assert [dims.floordiv(*pair) for pair in pairs] == [3, -4, -4, 3, None]
    assert [dims.ceildiv(*pair) for pair in pairs] == [4, -3, -3, 4, None]
    assert [dims.truncdiv(*pair) for pair in pairs] == [3, -3, -3, 3, None]
    assert [dims.mod(*pair) for pair in pairs] == [1, 1, -1, -1, None]


@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod])
def test_operators_work_from_both_sides(op):
    assert evaluate(op(h, 3), {"h": 11}) == op(11, 3)
    assert evaluate(op(30, h), {"h": 11}) == op(30, 11)


def test_what_is_provably_different():
    assert differ(n, n + 1) and differ(2 * n, 2 * s + 1) and differ(n, -1)
    assert not any([differ(n, s), differ(n, 2 * n), differ(n, 0), differ(n, None)])
    assert (dims.at_most(h // 2, h), less(0, n), less(0, n, least=1)) == (True, None, True)


def test_unknown_spreads_except_through_zero():
    assert all(operation(None, 2) is None and operation(n, None) is None for operation in OPERATIONS)
    assert dims.product([None, n, 0]) == 0
    assert dims.floordiv(n, 0) is None


def test_hidden_symbols_cancel_but_do_not_show():
    count = symbol("nonzero", hidden=True)
    assert (show(count + n), dims.to_json(count), dims.symbols(count + n)) == ("?", None, {"n"})
    assert dims.floordiv(count * n, count) == n
    assert dims.maximum(count, 1) != count
    assert [merge(None, count), merge(count, n), merge(n, 3), merge(n, s), merge(3, None)] == [count, n, 3, n, 3]


@pytest.mark.parametrize(
    ("name", "shown"), [("batch size", "batch_size"), ("2d", "_2d"), ("in", "in_"), ("max", "max_"), ("", "_")]
)
def test_names_become_identifiers(name, shown):
    assert show(symbol(name)) == shown
    assert evaluate(symbol(name), {shown: 3}) == 3


def test_names_that_show_alike_stay_distinct():
    assert not differ(symbol("h+1") + 1, symbol("h-1"))


def test_growth_is_bounded():
    assert dims.product([2**100] * 3) is None
    assert dims.total(symbol(f"x{i}") for i in range(dims.MAX_TERMS + 1)) is None
    dim = h
    for _ in range(200):
        dim = dims.floordiv(dims.mul(dim, dim), 3)
    assert dim is None


@pytest.mark.parametrize(
    "text", ["", "1.5", "h/2", "h**2", "f(1)", "min(h)", "h.x", "1//0", "(", "-" * 1900 + "h", "9" * 99, "h+" * 2000]
)
def test_parse_refuses_anything_else(text):
    with pytest.raises(ValueError):
        parse_dim(text)


def test_expressions_survive_pickling():
    dim = dims.minimum((h + 1) // 2, n * s)
    copy = pickle.loads(pickle.dumps(dim))
    assert copy == dim and hash(copy) == hash(dim) and repr(copy) == show(dim)
