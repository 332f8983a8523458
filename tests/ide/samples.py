"""One small network in each dialect: `data` [1, 3, 8, 8] goes through a 3x3 window to `conv`, and on to `out`."""

from shapelens.config.options import Options
from shapelens.engine.analysis import Analysis
from shapelens.ide.index import Index

CAFFE = """\
layer { name: "in" type: "Input" top: "data" input_param { shape { dim: [1, 3, 8, 8] } } }
layer {
  name: "slide"
  type: "Convolution"
  bottom: "data"
  top: "conv"
  convolution_param {
    num_output: 4
    kernel_size: 3
  }
}
layer { name: "act" type: "ReLU" bottom: "conv" top: "out" }
"""

ONNX = """\
ir_version: 8
opset_import { version: 17 }
graph {
  node { op_type: "Conv" input: "data" input: "w" output: "conv" }
  node { op_type: "Relu" input: "conv" output: "out" }
  initializer { name: "w" data_type: 1 dims: [4, 3, 3, 3] }
  input { name: "data" type { tensor_type { elem_type: 1 shape {
    dim { dim_value: 1 } dim { dim_value: 3 } dim { dim_value: 8 } dim { dim_value: 8 } } } } }
  output { name: "out" type { tensor_type { elem_type: 1 } } }
  value_info { name: "conv" type { tensor_type { elem_type: 1 } } }
}
"""

ONNX_SYNTAX = """\
<ir_version: 8, opset_import: ["" : 17]>
net (float[1,3,8,8] data, float[4,3,3,3] w) => (float[N,C,H,W] out) {
  conv = Conv (data, w)
  out = Relu (conv)
}
"""

TENSORFLOW = """\
node { name: "data" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: 1 } dim { size: 3 } dim { size: 8 } dim { size: 8 } } } } }
node { name: "w" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "value" value { tensor { dtype: DT_FLOAT
    tensor_shape { dim { size: 3 } dim { size: 3 } dim { size: 3 } dim { size: 4 } } } } } }
node { name: "conv" op: "Conv2D" input: "data" input: "w" attr { key: "T" value { type: DT_FLOAT } }
  attr { key: "strides" value { list { i: [1, 1, 1, 1] } } } attr { key: "padding" value { s: "VALID" } }
  attr { key: "data_format" value { s: "NCHW" } } }
node { name: "out" op: "Relu" input: "conv" input: "^data" attr { key: "T" value { type: DT_FLOAT } } }
"""

GE = """\
graph {
  op { name: "data" type: "Data" output_desc { dtype: DT_FLOAT shape { dim: [1, 3, 8, 8] } layout: "NCHW" } }
  op { name: "w" type: "Const" output_desc { dtype: DT_FLOAT shape { dim: [4, 3, 3, 3] } layout: "NCHW" } }
  op { name: "conv" type: "Conv2D" input: "data:0" input: "w:0"
    attr { key: "strides" value { list { i: [1, 1, 1, 1] } } } attr { key: "pads" value { list { i: [0, 0, 0, 0] } } }
    input_desc { dtype: DT_FLOAT layout: "NCHW" } input_desc { dtype: DT_FLOAT layout: "NCHW" }
    output_desc { dtype: DT_FLOAT layout: "NCHW" } }
  op { name: "out" type: "Relu" input: "conv:0" }
}
"""

RECIPE = """\
operand { name: "data" type: FLOAT32 shape { dim: [1, 8, 8, 3] } }
operand { name: "w" type: FLOAT32 shape { dim: [4, 3, 3, 3] } filler { tag: "gaussian" arg: "0" arg: "1" } }
operand { name: "conv" type: FLOAT32 }
operand { name: "out" type: FLOAT32 }
operation { type: "Conv2D" conv2d_options { padding: VALID stride_w: 1 stride_h: 1 }
  input: "data" input: "w" output: "conv" }
operation { type: "ReLU" input: "conv" output: "out" }
input: "data"
output: "out"
"""

MIGRAPHX = """\
module: "main"
data = @param:data -> float_type, {1, 3, 8, 8}, {192, 64, 8, 1}
w = @param:w -> float_type, {4, 3, 3, 3}, {27, 9, 3, 1}
@2 = convolution[padding={0, 0, 0, 0},stride={1, 1},dilation={1, 1},group=1,padding_mode=0](data,w)
@3 = relu(@2)
@4 = @return(@3)
"""

YOLO = """\
backbone:
  - [-1, 1, Conv, [8, 3, 1, 0]]
head:
  - [0, 1, nn.ReLU, []]
"""

BRANCHES = """\
ir_version: 8
opset_import { version: 17 }
graph {
  input { name: "x" type { tensor_type { elem_type: 1 shape { dim { dim_value: 5 } } } } }
  input { name: "c" type { tensor_type { elem_type: 9 shape { } } } }
  node { op_type: "If" input: "c" output: "y"
    attribute { name: "then_branch" type: GRAPH g { name: "yes"
      node { op_type: "Relu" input: "x" output: "t" }
      output { name: "t" } } }
    attribute { name: "else_branch" type: GRAPH g { name: "no"
      node { op_type: "Neg" input: "x" output: "t" }
      output { name: "t" } } } }
}
"""

# The text, the shape of its convolution, and the last use of that tensor with a bar for the cursor.
NETWORKS = {
    "caffe": (CAFFE, "float32[1, 4, 6, 6]", 'bottom: "|conv"'),
    "onnx": (ONNX, "float32[1, 4, 6, 6]", 'input: "|conv"'),
    "onnx-syntax": (ONNX_SYNTAX, "float32[1, 4, 6, 6]", "Relu (|conv)"),
    "tensorflow": (TENSORFLOW, "float32[1, 4, 6, 6]", 'input: "|conv"'),
    "ge": (GE, "float32[1, 4, 6, 6]", 'input: "|conv:0"'),
    "recipe": (RECIPE, "float32[1, 6, 6, 4]", 'input: "|conv"'),
    "migraphx": (MIGRAPHX, "float32[1, 4, 6, 6]", "relu(|@2)"),
}
# Rows have no names, so what renames or completes one does not apply.
BY_POSITION = {"yolo": (YOLO, "float32[1, 8, 638, 638]", "[|0, 1, nn")}


def indexed(text, **options):
    return Index(Analysis(text, "net", Options(**options)).settle())


def offset_of(text, marked):
    """Of the bar in `marked`, where that first occurs in the text without the bar."""
    return text.index(marked.replace("|", "")) + marked.index("|")


def at(text, marked, **options):
    return indexed(text, **options), offset_of(text, marked)


def line_of(index, offset):
    buffer = index.document.buffer
    return buffer.line(buffer.position(offset)[0]).strip()
