"""A config by itself, as a template, and in a checkout."""

import pytest

from tests.commands import run, write
from tests.dialects.triton.support import CLEANER, CONFIG, ENSEMBLE, RELU, found, mended, said, serve
from tests.incremental import assert_incremental

STATE = (
    "sequence_batching { state { data_type: TYPE_FP32 dims: [2] initial_state { data_type: TYPE_FP32 dims: [2] } } }\n"
)
WARMUP = 'model_warmup { batch_size: 1 inputs { key: "x" value { data_type: TYPE_FP32 dims: [4] zero_data: true } } }\n'
START = "control_input { name: 's' control { kind: CONTROL_SEQUENCE_START fp32_false_true: [0, 1] } }"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("right", "wrong", "code"),
    [
        ('"m"', '"other"', "invalid-config"),
        ('"onnxruntime"', '"onnxruntime_onnx"', "invalid-config"),
        ("max_batch_size", "max_batch", "unknown-field"),
        ("TYPE_FP32,", "TYPE_FLOAT32,", "unknown-enum-value"),
        ("TYPE_FP32,", "FP32,", "unknown-enum-value"),
        ("[4] }", "[4] },", "syntax-error"),
        ("[4] }", "[0] }", "invalid-config"),
        ("size: 8\n", "size: 8\nmax_batch_size: 4\n", "duplicate-field"),
        ('name: "m"', '\ufeffname: "m"', "syntax-error"),
        ("[4] }", "[4] format: FORMAT_NCHW }", "unknown-field"),
        ("[ 4 ] }", "[ 4 ] format: FORMAT_NCHW }", "invalid-config"),
        ("[ 4 ] }", "[ 4 ] reshape { shape: [3] } }", "invalid-config"),
        ("[ 4 ] }", "[ 4 ] is_shape_tensor: true }", "invalid-config"),
        ("dims: [4] zero", "dims: [1, 4] zero", "invalid-config"),
        ("TYPE_FP32 dims: [4] zero", "TYPE_INT8 dims: [4] zero", "invalid-config"),
    ],
)
def test_a_slip_is_one_error_and_its_fix_undoes_it(right, wrong, code, newline):
    serve((CONFIG + WARMUP).replace(right, wrong).replace("\n", newline))
    assert said() == [f"error {code}"]
    assert mended() == (CONFIG + WARMUP).replace("\n", newline)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("dynamic_batching { preferred_batch_size: [4, 16] }", "from 1 to max_batch_size, 8, but is 16"),
        ("dynamic_batching { priority_levels: 2 }", "default_priority_level must be from 1"),
        ("dynamic_batching {} sequence_batching {}", "cannot be given with"),
        ("instance_group { kind: KIND_CPU gpus: 0 }", "takes no gpus"),
        ("sequence_batching {} response_cache { enable: true }", "response cache"),
        (STATE.replace("[2] } }", "[3] } }"), "the dims of its state"),
        (f"sequence_batching {{ {START} {START} }}", "Only one control"),
        (f"sequence_batching {{ {START.replace('1]', '1, 2]')} }}", "needs 2 values"),
        ("batch_input { data_type: TYPE_FP32 source_input: 'X' }", "did you mean 'x'"),
        ("batch_input { data_type: TYPE_INT64 source_input: 'x' }", "must be TYPE_INT32"),
        ("model_warmup { batch_size: 1 }", "lacks 'x'"),
        ("// a note", "starts with #"),
        ("input [ { name: 'a' } { name: 'b' } ]", "Expected ','"),
    ],
)
def test_a_rule_for_every_backend(more, words):
    write({"cleaner/config.pbtxt": CLEANER + more})
    [fault] = found("cleaner")
    assert (fault["severity"], words in fault["message"]) == ("error", True)


def test_what_a_newer_server_or_a_backend_may_take_is_a_warning():
    write({"cleaner/config.pbtxt": CLEANER + "quantum_scheduler: 1\noutput { name: 'z' }"})
    assert said("cleaner") == ["warning unknown-field", "warning invalid-config"]


@pytest.mark.parametrize(
    ("value", "hole"),
    [
        *(("8", hole) for hole in ("${size}", "{{ size }}", "$SIZE", "MAX_BATCH")),
        ("TYPE_FP32,", "TYPE_${kind},"),
        ("[4]", "[${dims}]"),
    ],
)
def test_a_placeholder_is_unknown_and_stays(value, hole):
    template = CONFIG.replace(value, hole)
    serve(template.replace("TYPE_FP32 dims", "TYPE_INT8 dims"))
    assert sorted(said()) == ["error model-mismatch", "information not-checked"]
    run("check", "m/config.pbtxt", "--fix", "--unsafe-fixes")
    with open("m/config.pbtxt") as stream:
        assert stream.read() == template


def test_a_placeholder_for_fields_leaves_all_unknown():
    serve("{% if big %}\nmax_batch_size: 64\n{% else %}\n" + CONFIG + "{% endif %}\n")
    assert said() == ["information not-checked"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "information not-checked"),
        ({"m/1/.gitkeep": ""}, "information not-checked"),
        ({"m/1/model.onnx": "version https://git-lfs.github.com/spec/v1\n"}, "information not-checked"),
        ({"m/v1/model.onnx": RELU}, "error missing-file"),
        ({"m/1/best.onnx": RELU}, "error missing-file"),
    ],
)
def test_an_absent_model_is_an_error_only_if_its_neighbours_say_so(files, expected):
    write({"m/config.pbtxt": CONFIG} | files)
    assert said() == [expected]


def test_another_name_is_a_warning_until_the_folder_is_laid_out():
    write({"source/config.pbtxt": CLEANER})
    assert said("source") == ["warning invalid-config"]


def test_an_alternative_config_is_checked_and_a_fragment_is_not():
    serve()
    write({"m/configs/big.pbtxt": CONFIG.replace("[4]", "[5]"), "m/partial.pbtxt": "max_batch_size: -1"})
    files = run("check", "m/configs/big.pbtxt", "m/partial.pbtxt", "--format", "json").files
    assert [[one["code"] for one in file["diagnostics"]] for file in files] == [["model-mismatch"], []]


@pytest.mark.parametrize("text", [CONFIG + WARMUP + STATE, ENSEMBLE, CONFIG.replace("8", "${size}")])
def test_incremental(text):
    assert_incremental(text, "config.pbtxt")
