import subprocess
import sys
from pathlib import Path

import onnx
import pytest

from shapelens.dialects.onnx import installed, signatures
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.protobuf.schema import SCHEMA
from shapelens.dialects.onnx.types import DTYPE_BY_NUMBER, NAME_BY_DTYPE
from tests.dialects.onnx.support import assert_gives, said, single


def test_the_table_agrees_with_onnx():
    newest = signatures.newest_opsets()
    if installed.newest_opsets() == newest:
        assert Path(signatures.TABLE).read_text() == installed.table(), "run scripts/onnx_signatures.py"
    for schema in onnx.defs.get_all_schemas_with_history():
        if schema.since_version <= newest.get(schema.domain, 0):
            found = signatures.find(schema.domain, schema.name, schema.since_version)
            assert (found.version, found.least_inputs) == (schema.since_version, schema.min_input)
            assert set(found.attributes) == set(schema.attributes)
            assert [len(found.inputs), len(found.outputs)] == [len(schema.inputs), len(schema.outputs)]


def test_element_types_have_the_numbers_that_onnx_gives_them():
    for number, dtype in DTYPE_BY_NUMBER.items():
        assert onnx.TensorProto.DataType.Name(number).lower() == NAME_BY_DTYPE[dtype]


def test_the_schema_has_every_field_of_a_model():
    waiting, seen = [(onnx.ModelProto.DESCRIPTOR, SCHEMA.message("ModelProto"))], set()
    for theirs, ours in waiting:
        assert {f.name: f.is_repeated for f in theirs.fields} == {f.name: f.repeated for f in ours.fields.values()}
        seen.add(theirs)
        waiting += [(f.message_type, ours.inner(f.name)) for f in theirs.fields if f.message_type not in {None, *seen}]


def test_every_rule_is_for_an_operator_that_exists():
    strangers = {name for name in rule.names() if not name.startswith("com.microsoft.")} - set(signatures.names())
    assert strangers == {"SimplifiedLayerNormalization"}


@pytest.mark.parametrize(
    ("op", "inputs", "attributes", "opset", "message"),
    [
        ("Add", ["[2]"], {}, 21, "Add needs 2 inputs (A, B), but has 1"),
        ("Add", ["[2]", None], {}, 21, "Add needs its input 'B', but that name is empty"),
        ("Add", ["[2]", "int64[2]"], {}, 21, "Add needs equal types, but 'x0' is float32 and 'x1' is int64"),
        ("Gather", ["[2]", "[1]"], {}, 21, "Gather needs int32 or int64 as indices, but 'x1' is float32"),
        ("Concat", ["[2]"], {}, 21, "Concat needs the attribute 'axis'"),
        ("LeakyRelu", ["[2]"], {"alpha": 1}, 21, "LeakyRelu needs 'alpha' to be FLOAT, but it is INT"),
        ("Elu", ["[2]"], {"alpah": 1.0}, 21, "Elu has no attribute 'alpah'; did you mean 'alpha'?"),
        ("Shape", ["[2]"], {"end": 1}, 13, "Shape has no attribute 'end' before opset 15"),
        ("Gelu", ["[2]"], {}, 17, "Gelu needs opset 20 or later, but this is 17"),
        ("Upsample", ["[2]", "[1]"], {}, 13, "Upsample was withdrawn in opset 10, and this is 13"),
        ("relu", ["[2]"], {}, 21, "ONNX has no operator relu; did you mean Relu?"),
        ("Scaler", ["[2]"], {}, 21, "Scaler belongs to the domain 'ai.onnx.ml'"),
    ],
)
def test_messages(op, inputs, attributes, opset, message):
    assert [(d.severity, d.message) for d in said(single(op, inputs, attributes, opset))] == [("error", message)]


def test_what_cannot_be_known_is_no_error():
    assert [d.severity for d in said(single("local.Mystery", ["[2]"]))] == ["information"]
    assert [d.severity for d in said(single("Invented", ["[2]"], opset=900))] == ["information"]
    assert [d.severity for d in said(single("Relu", ["[2]"], {"new": 1}, opset=900))] == ["warning"]
    assert_gives("Relu", ["[2]"], {}, "[2]", 900)


def test_checking_a_model_does_not_import_onnx():
    program = (
        "import sys; from shapelens.engine.analysis import Analysis;"
        "print(len(Analysis(sys.stdin.read()).settle().findings()), 'onnx' in sys.modules)"
    )
    text = single("Conv", ["[1, 3, 8]", "[4, 2, 3]"])
    done = subprocess.run([sys.executable, "-c", program], input=text, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["1", "False"]
