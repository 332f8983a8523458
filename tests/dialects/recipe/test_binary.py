import random
import struct
import sys

import flatbuffers
import pytest
from circle_schema.v0_10 import circle

from shapelens.dialects.recipe.binary import dump
from tests.dialects.recipe.support import FILE, said
from tests.drawn import shapes


def table(kind, **fields):
    made = getattr(getattr(circle, kind), f"{kind}T")()
    for name, value in fields.items():
        setattr(made, name, value)
    return made


def tensor(name, shape, **fields):
    return table("Tensor", name=name, shape=shape, **fields)


def code(name, **fields):
    return table("OperatorCode", builtinCode=getattr(circle.BuiltinOperator.BuiltinOperator, name), **fields)


def operator(index, inputs, outputs, kind=None, **fields):
    made = table("Operator", opcodeIndex=index, inputs=inputs, outputs=outputs)
    if kind:
        made.builtinOptionsType = getattr(circle.BuiltinOptions.BuiltinOptions, kind)
        made.builtinOptions = table(kind, **fields)
    return made


def graph(tensors, operators, inputs=(0,), **fields):
    outputs = [len(tensors) - 1]
    return table("SubGraph", tensors=tensors, operators=operators, inputs=list(inputs), outputs=outputs, **fields)


def cook(codes, graphs, buffers=(), identifier=b"TFL3"):
    buffers = [table("Buffer", data=list(data)) if isinstance(data, bytes) else data for data in (b"", *buffers)]
    builder = flatbuffers.Builder()
    builder.Finish(table("Model", operatorCodes=codes, subgraphs=graphs, buffers=buffers).Pack(builder), identifier)
    return bytes(builder.Output())


def network():
    tensors = [
        tensor('an "image"', [1, 8, 8, 3], shapeSignature=[-1, 8, 8, 3]),
        tensor("same", [4, 3, 3, 3], buffer=1),
        tensor("same", None),
        tensor(None, [2], type=2, buffer=2),
        tensor("same_2", None),
    ]
    operators = [
        operator(0, [0, 1, -1], [2], "Conv2DOptions", padding=0, strideW=2, strideH=1, fusedActivationFunction=3),
        operator(1, [2, 3], [4]),
    ]
    codes = [code("CONV_2D", version=5), table("OperatorCode", deprecatedBuiltinCode=22)]
    return cook(codes, [graph(tensors, operators)], [struct.pack("<f", 0.625) * 108, struct.pack("<2i", -1, 128)])


def test_a_network_keeps_its_shapes_and_loses_its_weights():
    text = dump(network())
    assert said(text) == []
    assert shapes(text, FILE, inputs=["5,8,8,3"]) == {
        'an "image"': "float32[5, 8, 8, 3]",
        "same": "float32[4, 3, 3, 3]",
        "same_2_": "float32[5, 8, 4, 4]",
        "tensor_3": "int32[2]",
        "same_2": "float32[5, 128]",
    }
    for kept in ('input: ""', "version: 5", "activation: RELU6", "shape_signature { dim: -1 dim: 8 dim: 8 dim: 3 }"):
        assert kept in text
    assert 'name: "same_2"\n  type: FLOAT32\n}' in text
    assert "0.625" not in text


def test_has_rank_tells_a_scalar_from_an_unknown_rank():
    model = cook([], [graph([tensor("scalar", [], hasRank=True), tensor("open", [])], [], inputs=(0, 1))])
    assert shapes(dump(model), FILE) == {"scalar": "float32[]", "open": "float32[...]"}


def test_subgraphs_and_circle_operators():
    call = operator(0, [0, 1], [2], "IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=1)
    main = graph([tensor("flag", [], type=6), tensor("x", [2, 4]), tensor("y", None)], [call], inputs=(0, 1))
    inner = graph([tensor("x", [2, 4]), tensor("y", None)], [operator(1, [0, 0], [1])], name="norm")
    text = dump(cook([code("IF"), code("RMS_NORM", deprecatedBuiltinCode=-6)], [main, inner], identifier=b"CIR0"))
    assert 'type: "RmsNorm"' in text
    assert shapes(text, FILE)["y"] == "float32[2, 4]"


@pytest.mark.parametrize(
    ("opcode", "options", "name"),
    [
        (code("CUSTOM", customCode="MatMul"), {}, "MatMul"),
        (code("CONV_3D"), {}, "CONV_3D"),
        (code("GATHER"), {"kind": "GatherOptions", "batchDims": 1, "axis": 1}, "GATHER"),
        (table("OperatorCode", builtinCode=9000), {}, "BUILTIN_9000"),
    ],
)
def test_what_a_recipe_cannot_state_keeps_its_declared_shape(opcode, options, name):
    text = dump(cook([opcode], [graph([tensor("x", [2, 3]), tensor("y", [7])], [operator(0, [0, 0], [1], **options)])]))
    assert f'custom_code: "{name}"' in text
    assert said(text) == ["information: unknown-operator"]
    assert shapes(text, FILE)["y"] == "float32[7]"


def test_constants_after_the_flatbuffer():
    model = cook([], [graph([tensor("c", [1], type=2, buffer=1)], [], ())], [table("Buffer", offset=1000, size=4)])
    assert 'arg: "42"' in dump(model.ljust(1000, b"\0") + struct.pack("<i", 42))
    with pytest.raises(ValueError, match="truncated or damaged"):
        dump(model)


@pytest.mark.parametrize(
    ("number", "dtype"),
    [
        (17, "int4"),
        (18, "bfloat16"),
        (19, "int2"),
        (20, "uint4"),
        (21, "float8_e4m3fn"),
        (22, "float8_e5m2"),
        (-1, "uint4"),
        (-2, "ggml_q4_0"),
        (99, "?"),
    ],
)
def test_narrow_types(number, dtype):
    cast = operator(0, [0], [1], "CastOptions", inDataType=number)
    tensors = [tensor("w", [2, 4], type=number, buffer=1), tensor("y", None)]
    text = dump(cook([code("CAST")], [graph(tensors, [cast], ())], [b"\x12\x34"]))
    assert said(text) == []
    assert shapes(text, FILE) == {"w": f"{dtype}[2, 4]", "y": "float32[2, 4]"}


@pytest.mark.parametrize("buffer_id", [1, 256, 0x80000000])
def test_a_tensor_in_an_external_buffer_is_a_constant_of_unknown_elements(monkeypatch, buffer_id):
    monkeypatch.setattr(circle.Tensor, "TensorAddCompressionType", lambda to, value: to.PrependUint32Slot(10, value, 0))
    tensors = [tensor("x", [2, 3]), tensor("dims", [2], type=2, compressionType=buffer_id), tensor("y", [3, 2])]
    text = dump(cook([code("RESHAPE")], [graph(tensors, [operator(0, [0, 1], [2])])]))
    assert text.count("filler") == text.count("external buffer") == 1
    assert 'shape { dim: 2 }\n  filler { tag: "gaussian"' in text
    assert said(text) == []
    assert shapes(text, FILE)["y"] == "float32[3, 2]"


def test_compressed_bytes_of_circle_are_no_elements():
    packed = tensor("c", [1], type=2, buffer=1, compressionType=1)
    text = dump(cook([], [graph([packed], [], ())], [struct.pack("<i", 42)], identifier=b"CIR0"))
    assert 'tag: "gaussian"' in text
    assert "external" not in text


def test_a_truncated_model():
    model = network()
    for size in range(8, len(model) - 3, 7):
        with pytest.raises(ValueError, match="truncated or damaged"):
            dump(model[:size])


def test_a_damaged_model_is_refused_or_read_without_a_syntax_error():
    rng, whole, refused = random.Random(0), network(), 0
    for _ in range(200):
        model = bytearray(whole)
        model[rng.randrange(8, len(model))] = rng.randrange(256)
        try:
            text = dump(bytes(model))
        except ValueError as error:
            assert "truncated or damaged" in str(error)
            refused += 1
        else:
            assert not {"error: syntax-error", "information: internal-error"} & set(said(text))
    assert refused


@pytest.mark.parametrize("data", [b"", b"operand { }"])
def test_another_kind_of_file(data):
    with pytest.raises(ValueError, match=r"no \.tflite or \.circle model"):
        dump(data)


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "circle_schema.v0_10.circle.Model", None)
    with pytest.raises(ValueError, match="pip install circle-schema"):
        dump(network())
