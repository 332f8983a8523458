"""A config against its ONNX model."""

import pytest

import shapelens
from tests.commands import run, write
from tests.dialects.triton.support import CONFIG, RELU, found, mended, model, said, serve

OPEN = model("float[n, w] x", "float[n, w] y", "y = Relu(x)")
UNPINNED = CONFIG.replace("[4]", "[-1]")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("[ 4 ]", "[ -1, 4 ]"),
        ("[ 4 ]", "[ -1 ]"),
        ("[4]", "[5]"),
        ("TYPE_FP32,", "TYPE_FP16,"),
        ('"x"', '"images"'),
        ("[ 4 ] }", "[ 4 ] optional: true }"),
        ("[ 4 ] }", "[ 4 ] allow_ragged_batch: true }"),
        ("[ 4 ] }", "[ 4 ] reshape { shape: [1, 4] } }"),
        ("[4] }", '[4] },\n  { name: "z" data_type: TYPE_FP32 dims: 1 }'),
    ],
)
def test_a_disagreement_and_its_fix(right, wrong):
    serve(CONFIG.replace(right, wrong))
    assert said() == ["error model-mismatch"]
    assert mended() == CONFIG


def test_an_input_may_pin_a_dim_and_an_output_may_not():
    serve(CONFIG, OPEN)
    [fault] = found()
    assert "an output cannot pin" in fault["message"]
    assert mended() == UNPINNED


def test_a_size_that_is_declared_open_but_inferred_is_fixed():
    serve(UNPINNED, model("float[n, 4] x", "float[n, w] y", "y = Relu(x)"))
    assert mended() == CONFIG


@pytest.mark.parametrize("config", [CONFIG, UNPINNED])
def test_a_size_that_only_computed_values_give_may_be_either(config):
    serve(config, model("float[n, 4] x", "float[n, w] y", "s = Shape(x)", "y = Reshape(x, s)"))
    assert said() == []


def test_a_size_that_is_cut_from_an_open_dim_may_be_open():
    serve(UNPINNED, model("float[n, w] x", "float[n, k] y", "y, i = TopK(x, four)", constants="int64[1] four = {4}"))
    assert said() == []


def test_a_wrongly_declared_size_is_open_and_the_model_loads():
    wrong = model("float[n, 4] x", "float[n, 5] y", "y = Relu(x)")
    serve(UNPINNED, wrong)
    write({"loose/model.onnx": wrong})
    assert said() == []
    assert (run("check", "m").status, run("check", "loose").status) == (0, 1)


def test_a_tensor_with_only_a_batch_dim_needs_an_empty_reshape():
    serve(CONFIG, model("float[n, 4] x", "int64[n] y", "y = ArgMax<axis = 1, keepdims = 0>(x)"))
    assert "data_type: TYPE_INT64, dims: [1] reshape { shape: [] } }" in mended()


def test_a_fixed_batch_is_one_mistake():
    serve(CONFIG, model("float[1, 4] x", "float[1, 4] y", "y = Relu(x)"))
    assert [one["range"]["start"]["line"] for one in found()] == [3]
    assert mended() == CONFIG.replace(": 8", ": 0").replace("[ 4", "[ 1, 4").replace("[4", "[1, 4")


def test_a_missing_input_is_named_and_written():
    serve(CONFIG, model("float[n, 4] x, float[n, 1] gain", "float[n, 4] y", "y = Mul(x, gain)"))
    assert "it lacks 'gain'" in found()[0]["message"]
    assert 'input {\n  name: "gain"\n  data_type: TYPE_FP32\n  dims: [1]\n}\noutput' in mended()


def test_controls_and_states_count_as_inputs():
    sequence = """sequence_batching {
      control_input { name: "start" control { kind: CONTROL_SEQUENCE_START int32_false_true: [0, 1] } }
      state { input_name: "h" output_name: "y" data_type: TYPE_FP32 dims: 4 } }"""
    serve(CONFIG + sequence, model("float[n, 4] x, float[n, 1] start, float[n, 4] h", "float[n, 4] y", "y = Add(x, h)"))
    assert mended() == CONFIG + sequence.replace("int32", "fp32")


def test_a_side_that_is_left_out_turns_batching_on():
    serve('max_batch_size: 0\ninput { name: "x" data_type: TYPE_FP32 dims: [-1, 4] }')
    assert "sets max_batch_size to 4" in found()[0]["message"]


def test_only_the_versions_that_load_count():
    serve()
    write({"m/9/model.onnx": OPEN, "m/10/model.onnx": RELU})
    assert said() == []
    serve(CONFIG + "version_policy { all {} }")
    assert found()[0]["message"].startswith("9/model.onnx has")


def test_an_empty_config_writes_itself():
    serve("# to do")
    assert said() == ["warning empty-file"]
    assert mended().startswith('# to do\nname: "m"\nbackend: "onnxruntime"\nmax_batch_size: 4\ninput {\n  name: "x"\n')
    assert [str(tensor) for tensor in shapelens.analyze("m/config.pbtxt").tensors] == ["float32[batch, 4]"] * 2


def test_a_batch_that_a_node_refuses():
    nodes = "[fold] f = Reshape(x, to)", "g = ReduceSum(f)", "y = Mul(x, g)"
    frozen = model("float[n, 4] x", "float[n, 4] y", *nodes, constants="int64[2] to = {1, 4}")
    serve(CONFIG, frozen)
    [fault] = shapelens.analyze("m/config.pbtxt").diagnostics
    assert (fault.code, fault.severity, fault.start.line) == ("refused-size", "warning", 3)
    assert all(words in fault.message for words in ("a batch of 8", "'fold'", "shapelens resize"))
    serve(CONFIG.replace(": 8", ": 1"), frozen)
    assert said() == []


@pytest.mark.parametrize(("size", "expected"), [(4, ["warning refused-size"]), (6, []), (-1, [])])
def test_a_pinned_dim_that_a_node_refuses(size, expected):
    nodes = "f = Reshape(x, to)", "y = Relu(x)"
    thirds = model("float[n, w] x", "float[n, w] y, float[n, 3, k] f", *nodes, constants="int64[3] to = {0, 3, -1}")
    serve(UNPINNED.replace("[ 4 ]", f"[ {size} ]"), thirds)
    assert said() == expected
