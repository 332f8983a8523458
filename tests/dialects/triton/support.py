"""Small model repositories on disk."""

from pathlib import Path

import onnx

from tests.commands import run, write


def model(inputs, outputs, *nodes, constants=""):
    text = (
        f'<ir_version: 8, opset_import: ["" : 17]>\nnet ({inputs}) => ({outputs}) <{constants}> {{ {" ".join(nodes)} }}'
    )
    return onnx.parser.parse_model(text.replace("<>", "")).SerializeToString()


RELU = model("float[n, 4] x", "float[n, 4] y", "y = Relu(x)")
CONFIG = """\
name: "m"
backend: "onnxruntime"
max_batch_size: 8
input [
  { name: "x" data_type: TYPE_FP32 dims: [ 4 ] }
]
output [
  { name: "y", data_type: TYPE_FP32, dims: [4] }
]
"""
ENSEMBLE = """\
platform: "ensemble"
max_batch_size: 8
input { name: "raw" data_type: TYPE_FP32 dims: [ 4 ] }
output { name: "result" data_type: TYPE_FP32 dims: [4] }
ensemble_scheduling {
  step {
    model_name: "cleaner"
    model_version: -1
    input_map { key: "x" value: "raw" }
    output_map { key: "y" value: "middle" }
  }
  step {
    model_name: "m" model_version: 1
    input_map { key: 'x' value: "middle" }
    output_map { key: 'y' value: "result" }
  }
}
"""
CLEANER = CONFIG.replace('"m"', '"cleaner"').replace("onnxruntime", "python")
REPOSITORY = {
    "m/config.pbtxt": CONFIG,
    "m/1/model.onnx": RELU,
    "cleaner/config.pbtxt": CLEANER,
    "cleaner/1/model.py": "",
    "all/config.pbtxt": ENSEMBLE,
    "all/1/.gitkeep": "",
}


def found(folder="m"):
    [file] = run("check", f"{folder}/config.pbtxt", "--format", "json").files
    assert file["dialect"] == "triton"
    return file["diagnostics"]


def said(folder="m"):
    return [f"{one['severity']} {one['code']}" for one in found(folder)]


def serve(config=CONFIG, onnx=RELU):
    write({"m/config.pbtxt": config, "m/1/model.onnx": onnx})


def mended(folder="m"):
    run("check", f"{folder}/config.pbtxt", "--fix", "--unsafe-fixes")
    assert said(folder) == []
    return Path(folder, "config.pbtxt").read_bytes().decode()
