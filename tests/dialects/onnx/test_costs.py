"""Multiply-adds of the operators that multiply matrices inside."""

import pytest

from tests.dialects.onnx.test_cases import CASES, graph
from tests.drawn import analyse, total_cost


@pytest.mark.parametrize(
    ("op", "count"),
    [
        ("Einsum", 2 * 4 * 5 * 3),
        ("GroupedMatMul", 2 * 6 * 5 * 3),
        ("CausalConvWithState", 2 * 5 * 7 * 4),
        ("Attention", 3 * 4 * 5 * 7 * (8 + 6)),
        ("com.microsoft.MatMulNBits", 2 * 6 * 40),
        ("com.microsoft.Attention", 3 * 5 * 7 * 72 + 3 * 5 * 14 * (24 + 24)),
        ("com.microsoft.MultiHeadAttention", 3 * 2 * 5 * 7 * (4 + 6)),
        ("com.microsoft.GroupQueryAttention", 4 * 3 * 7 * (8 + 8)),
        ("com.microsoft.MoE", None),
        ("LinearAttention", None),
    ],
)
def test_the_first_case_of_an_operator(op, count):
    case = next(case for case in CASES if case.type == op)
    assert total_cost(analyse(graph(case))).multiply_adds == count
