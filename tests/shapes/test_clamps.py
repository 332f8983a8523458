import pytest

from shapelens.shapes.dims import parse_dim, show, unclamped
from shapelens.shapes.simplify import absorbed


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("max(n // 2 - 1, 0) + 1", "max(n // 2, 1)"),
        ("min(n + 2, 9) - 2", "min(n, 7)"),
        ("max(n, m) + 1", "max(m, n) + 1"),
    ],
)
def test_a_constant_moves_inside_only_where_that_is_shorter(written, shown):
    assert show(absorbed(parse_dim(written))) == shown


@pytest.mark.parametrize(
    ("dim", "count", "shown"),
    [
        ("max(h // 2, 1) * max(w // 2, 1)", "8 * (h // 2) * (w // 2)", "(h // 2) * (w // 2)"),
        ("max(h // 2, 1)", "8 * h", "max(h // 2, 1)"),
        ("max(h // 2, 2)", "8 * (h // 2)", "max(h // 2, 2)"),
        ("max(7 - h, 1)", "h - 7", "max(7 - h, 1)"),
    ],
)
def test_only_a_factor_of_the_count_is_known_to_be_at_least_1(dim, count, shown):
    assert show(unclamped(parse_dim(dim), parse_dim(count))) == shown
