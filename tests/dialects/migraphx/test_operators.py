import random

import pytest

from shapelens.dialects.migraphx.catalog import OPERATORS
from shapelens.dialects.migraphx.ops import rule
from tests.dialects.migraphx.programs import FILE, declared, printed, program, said, tensor
from tests.drawn import analyse

NHWC = "1,3,8,8:192,1,24,3"

ELEMENTWISE = [
    ("relu", ["2,3:1,2"], "2,3:1,2"),
    ("relu", ["2,3:0,1"], "2,3"),
    ("relu", ["2,3:0,0"], "2,3:0,0"),
    ("relu", ["2,3:9,1"], "2,3"),
    ("isnan", ["1..4,3"], "bool 1..4,3"),
    ("add", ["2,3:0,1", "2,3:1,2"], "2,3:1,2"),
    ("add", ["2,3:1,2", "2,3"], "2,3"),
    ("less", ["half 2", "half 2"], "half 2"),
    ("where", ["bool 1", "2,3", "2,3:0,0"], "2,3"),
    ("convert[target_type=15]", ["2,3:0,1"], "bf16 2,3:0,1"),
    ("layout[permutation={0,2,3,1}]", ["1,3,8,8"], NHWC),
    ("quantizelinear", ["4", "4", "int8 4"], "int8 4"),
    ("dequantizelinear", ["int8 4", "half 4"], "half 4"),
    ("unpack_int4", ["uint8 2,3"], "uint8 2,6"),
]
VIEWS = [
    ("broadcast[axis=1,dims={2,3,4}]", ["3"], "2,3,4:0,1,0"),
    ("multibroadcast[output_lens={5,2,3}]", ["2,1"], "5,2,3:0,1,0"),
    ("multibroadcast", ["1,2..6", "1..4,3..9"], "1..4,3..6"),
    ("broadcast_for_dot", ["3,4", "5,4,2"], "5,3,4:0,4,1"),
    ("transpose[dims={1,0}]", ["2,3"], "3,2:1,3"),
    ("slice[axes={-1},starts={-4},ends={99}]", ["2,6"], "2,4:6,1"),
    ("slice[axes={1}]", ["2,6", "int64 1", "int64 1"], "2,0..6"),
    ("step[axes={1},steps={2}]", ["2,5"], "2,3:5,2"),
    ("squeeze", ["1,1"], "1:0"),
    ("unsqueeze[axes={0}]", ["1:0"], "1"),
    ("unsqueeze[axes={1},steps={2}]", ["3,8"], "3,2,4"),
    ("reshape[dims={0,-1}]", ["2,3,4:1,2,6"], "2,12"),
    ("reshape[dims={-1,6}]", ["1..4,3,4"], "2..8,6"),
    ("reshape_lazy[dims={4,6}]", ["4,2,3:1,12,4"], "4,6:1,4"),
    ("reshape_lazy[dims={2,2,3}]", ["4,3:1,4"], "2,2,3:2,1,4"),
    ("flatten[axis=-1]", ["1..2,3,4"], "3..6,4"),
    ("concat[axis=1]", [NHWC, NHWC], "1,6,8,8:384,1,48,6"),
    ("concat", ["1..2,3", "2..4,3"], "3..6,3"),
    ("pad[pads={0,1,0,2}]", ["2,3"], "2,6"),
]
WINDOWS = [
    ("convolution[padding={1,1},stride={2,2}]", [NHWC, "4,3,3,3"], "1,4,4,4:64,1,16,4"),
    ("convolution[padding={0,0,1,2},dilation={2,2},group=3]", ["1,3,8,8", "6,1,3,3"], "1,6,5,6"),
    ("convolution[padding_mode=2]", ["1,3,8,8", "4,3,3,3"], "1,4,6,6"),
    ("convolution[padding_mode=2,stride={2,2}]", ["1,3,5..9,8", "4,3,3,3"], "1,4,3..5,4"),
    ("quant_convolution", ["int8 1,3,8,8", "int8 4,3,3,3"], "int32 1,4,6,6"),
    ("convolution_backwards[stride={2,2},padding={1,1},group=2]", ["1,4,5,5", "4,3,4,4"], "1,6,10,10"),
    ("pooling[lengths={2,2},stride={2,2},padding={1,1},ceil_mode=1]", ["1,1,5,5"], "1,1,4,4"),
    ("pooling[lengths={3},stride={1},padding={0}]", ["1,2,4..8"], "1,2,2..6"),
    ("pooling[dyn_global=1]", ["1,2,4..8,4..8"], "1..1,2,1,1"),
    ("im2col", ["1,3,5,5", "2,3,3,3"], "9,27"),
]
OTHERS = [
    ("dot", ["5,2,3", "5,3,4:12,1,3"], "5,2,4"),
    ("dot", ["1..4,2,3", "2..8,1..5,4"], "2..4,2,4"),
    ("quant_dot", ["int8 2,3", "int8 3,4"], "int32 2,4"),
    ("reduce_mean[axes={2,-1}]", [NHWC], "1,3,1,1:3,1,3,3"),
    ("reduce_sum", ["2,3", "int64 1"], "1..2,1..3"),
    ("argmax[axis=1]", ["2,3"], "int64 2,1"),
    ("gather[axis=1]", ["2,3,4", "int32 1:0"], "2,4"),
    ("gather[axis=1]", ["2,3,4", "int32 1"], "2,1,4"),
    ("gathernd[batch_dims=1]", ["2,3,4", "int64 2,5,1"], "2,5,4"),
    ("scatternd_add", ["4,3", "int64 2,1", "2,3"], "4,3"),
    ("onehot[depth=5]", ["int64 2", "half 2"], "half 2,5"),
    ("lstm[hidden_size=4,direction=bidirectional]", ["7,1,3", "2,16,3", "2,16,4"], "7,2,1,4"),
    ("resize[scales={1,1.5}]", ["2,5"], "2,7"),
    ("roialign[output_height=2,output_width=3]", ["1,8,9,9", "5,4", "int64 5"], "5,8,2,3"),
    ("nonmaxsuppression[use_dyn_output=1]", ["2,6,4", "2,1,6"], "int64 0..12,3"),
    ("unknown:Mystery", ["2,3:1,2", "5"], "2,3:1,2"),
]


@pytest.mark.parametrize(("op", "inputs", "result"), [*ELEMENTWISE, *VIEWS, *WINDOWS, *OTHERS])
def test_result(op, inputs, result):
    text = program(op, *inputs)
    assert said(text) == []
    assert tensor(text) == declared(result)


@pytest.mark.parametrize(
    ("op", "inputs", "code", "words"),
    [
        ("add", ["2,3", "2,1"], "shape-mismatch", "'a' has 3 and 'b' has 1"),
        ("add", ["2", "half 2"], "type-mismatch", "'b' is float16"),
        ("add", ["1..4", "1..5"], "shape-mismatch", "'a' has 1..4 and 'b' has 1..5"),
        ("add", ["2..2", "2"], "invalid-input", "'a' is dynamic and 'b' is static"),
        ("relu", ["2", "2"], "wrong-arity", "needs 1 input, but has 2"),
        ("bit_cast[target_type=1]", ["2"], "type-mismatch", "of one size"),
        ("broadcast[axis=1,out_lens={2,4}]", ["3"], "shape-mismatch", "needs [4]"),
        ("multibroadcast[out_lens={4}]", ["1..4"], "invalid-input", "needs a static shape"),
        ("transpose[permutation={0,0}]", ["2,3"], "invalid-attribute", "each of the 2 axes"),
        ("transpose", ["2,3"], "missing-attribute", "not given"),
        ("reshape[dims={4}]", ["2,3"], "shape-mismatch", "needs 4 elements"),
        ("reshape_lazy[dims={6}]", ["2,3:1,2"], "invalid-input", "needs a copy"),
        ("squeeze[axes={0}]", ["2..3,1"], "shape-mismatch", "has 2..3"),
        ("slice[axes={0},starts={0}]", ["4"], "invalid-attribute", "once each"),
        ("concat[axis=2]", ["2,3"], "invalid-attribute", "from -2 to 1"),
        ("concat[axis=" + "1" * 50 + "]", ["2"], "limit-exceeded", "40 digits"),
        ("convolution", ["1,3,8,8", "4,2,3,3"], "shape-mismatch", "needs 2 input channels"),
        ("convolution[stride={0,1}]", ["1,3,8,8", "4,3,3,3"], "invalid-attribute", "at least 1"),
        ("convolution[padding={1,1,1}]", ["1,3,8,8", "4,3,3,3"], "invalid-attribute", "2 or 4 values"),
        ("pooling[lengths={5,5}]", ["1,1,4,4"], "window-too-large", "kernel of 5"),
        ("dot", ["2,2,3", "1,3,4"], "shape-mismatch", "batch sizes"),
        ("gathernd", ["2,3", "int64 3"], "rank-mismatch", "at most 2 coordinates"),
        ("gru[hidden_size=5]", ["7,1,3", "1,12,3", "1,12,4"], "shape-mismatch", "hidden_size=5"),
        ("nonzero", ["2,3:1,2"], "invalid-input", "standard layout"),
        ("get_tuple_elem", ["2"], "invalid-input", "needs a tuple"),
    ],
)
def test_refusal(op, inputs, code, words):
    (diagnostic,) = said(program(op, *inputs))
    assert (diagnostic.severity, diagnostic.code) == ("error", code)
    assert words in diagnostic.message


def test_an_oversized_kernel_is_accepted_with_a_warning():
    text = program("convolution", "1,1,3,3", "1,1,5,5")
    assert [(d.severity, d.code) for d in said(text)] == [("warning", "window-too-large")]
    assert tensor(text).shape == (1, 1, 1, 1)


def test_the_catalog_and_the_rules_name_the_same_operators():
    assert rule.names() == sorted(OPERATORS)


def test_no_rule_trips_over_odd_inputs_or_attributes():
    rng = random.Random(0)
    shapes = ["1:0", "2", "0,3", "2,3:1,2", "1..4,3", "2,3,4", "1,2,4,4", "0..4,2,1..9,4", "int8 2,2,1,1"]
    values = ["0", "1", "-1", "9" * 30, "{}", "{0}", "{1,0}", "{1,1}", "{-1,2}", "{0,1,2,3}", "{" + "9" * 30 + "}", "x"]
    lines = [f"{name} = @param:{name} -> {printed(shape)}" for name, shape in zip("abcdefghi", shapes, strict=True)]
    lines += ["u = undefined", "t = topk(b)", "o = odd(a)"]
    for op, known in OPERATORS.items():
        for _ in range(12):
            attributes = ",".join(f"{name}={rng.choice(values)}" for name in known.defaults if rng.random() < 0.35)
            inputs = rng.choices(rng.sample("abcdefghiuto", 2), k=rng.choice([0, 1, 1, 1, 2, 2, 2, 3, 5]))
            lines.append(f"@{len(lines)} = {op}[{attributes}]({','.join(inputs)})")
    states = [cell.state for cell in analyse("\n".join(lines), FILE).scope.cells.values()]
    codes = {fault.code for state in states for fault in state.faults}
    assert "shape-mismatch" in codes
    assert "internal-error" not in codes
