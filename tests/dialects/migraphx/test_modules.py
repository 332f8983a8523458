import pytest

from tests.dialects.migraphx.programs import FILE, declared, printed, program, said, tensor
from tests.drawn import analyse

SCALAR = printed("1:0")


def call(op, inputs, *body, modules="m"):
    return "\n".join([f"{program(op, *inputs).rstrip()}, [{modules}]", 'module: "m"', *body])


def parameter(name, shape="1:0"):
    return f"{name} = @param:{name} -> {printed(shape)}"


def test_pointwise_sorts_names_as_text_and_stretches_scalar_literals():
    body = [
        parameter("x2"),
        parameter("x10", "half 1:0"),
        f"k = @literal{{2}} -> {SCALAR}",
        f"s = mul(x2,k) -> {SCALAR}",
        "r = @return(s,x10)",
    ]
    text = call("pointwise", ["half 2,3", "2,3:1,2"], *body)
    assert said(text) == []
    assert tensor(text).inner == (declared("2,3:1,2"), declared("half 2,3"))
    (swapped,) = said(call("pointwise", ["2,3", "half 2,3"], *body))
    assert swapped.message == "pointwise needs float16 for parameter 'x10' of 'm', but 'a' is float32"


def test_pointwise_on_a_broadcast_input_keeps_a_result_of_another_rank():
    body = [parameter("x"), f"s = squeeze[axes={{0}}](x) -> {SCALAR}", "r = @return(s)"]
    assert tensor(call("pointwise", ["1,2,3:0,0,1"], *body)).shape == (2, 3)


def test_a_fault_for_the_callers_shapes_points_at_the_call():
    text = call(
        "pointwise", ["4"], parameter("x"), f"k = @literal{{2}} -> {printed('1')}", "s = mul(x,k)", "r = @return(s)"
    )
    analysis = analyse(text, FILE)
    (finding,) = analysis.findings()
    assert finding.diagnostic.node == "s"
    assert analysis.buffer.slice(*analysis.document.span(finding.diagnostic.related[0].place)) == "pointwise"


@pytest.mark.parametrize(
    ("op", "inputs", "body", "code"),
    [
        ("pointwise", ["2"], [parameter("x"), "s = relu(x)"], "invalid-graph"),
        ("pointwise", ["2", "2"], [parameter("x"), "r = @return(x)"], "wrong-arity"),
        ("pointwise", ["2"], [parameter("x"), "r = @return(nothing)"], "undefined-name"),
        ("pointwise", ["2"], [parameter("x"), "s = pointwise(x), [m]", "r = @return(s)"], "cycle"),
        ("pointwise", ["2"], ["x = @param", "r = @return(x)"], "syntax-error"),
        ("group", ["2"], [parameter("x", "2"), f"s = relu(x) -> {printed('3')}", "r = @return(s)"], "recorded-shape"),
        ("fused_reduce", ["2"], [parameter("x", "2"), "r = @return(x,x)"], "invalid-graph"),
        ("if", ["bool 1"], ["r = @return(a)"], "wrong-arity"),
    ],
)
def test_refusal(op, inputs, body, code):
    assert {(d.severity, d.code) for d in said(call(op, inputs, *body))} == {("error", code)}


def test_strides_are_passed_but_never_compared():
    body = [parameter("x", "2,3"), f"s = relu(x) -> {printed('2,3')}", "r = @return(s)"]
    for op in ("group", "fused_reduce"):
        assert said(call(op, ["2,3:1,2"], *body)) == []
        assert tensor(call(op, ["2,3:1,2"], *body)) == declared("2,3:1,2")


def test_branches_see_their_parent_and_must_agree():
    def branches(other):
        return call("if", ["bool 1", "2,3"], "s = relu(b)", 'module: "n"', f"t = {other}(b)", modules="m, n")

    assert tensor(branches("neg")).inner == (declared("2,3"),)
    assert [d.code for d in said(branches("reduce_sum[axes={0}]"))] == ["shape-mismatch"]


def test_a_module_that_is_not_printed_is_no_error():
    text = f"{program('pointwise', '2').rstrip()}, [elsewhere] -> {printed('2')}"
    assert [d.severity for d in said(text)] == ["information"]
    assert tensor(text) == declared("2")
