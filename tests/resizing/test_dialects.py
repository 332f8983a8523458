"""Text in the dialects whose writers change only lists."""

from tests.resizing.graphs import refusal, resized

CAFFE = """
layer { name: "in" type: "Input" top: "x" input_param { shape { dim: [1, 3, 8, 8] } } }
layer { name: "c" type: "Convolution" bottom: "x" top: "c" convolution_param { num_output: 4 kernel_size: 3 } }
layer { name: "a" type: "ReLU" bottom: "c" top: "c" }
layer { name: "r" type: "Reshape" bottom: "c" top: "r" reshape_param { shape { dim: [1, 4, 36] } } }
"""
TENSORFLOW = """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: 1 } dim { size: 2 } dim { size: 3 } } } } }
node { name: "s" op: "Const" attr { key: "dtype" value { type: DT_INT32 } } attr { key: "value" value {
  tensor { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: 1 int_val: 6 } } } }
node { name: "r" op: "Reshape" input: "x" input: "s" attr { key: "T" value { type: DT_FLOAT } } }
node { name: "y" op: "MatMul" input: "r" input: "w" attr { key: "T" value { type: DT_FLOAT } } }
node { name: "w" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "value" value {
  tensor { dtype: DT_FLOAT tensor_shape { dim { size: 6 } dim { size: 2 } } float_val: 1 } } } }
"""
RECIPE = """
operand { name: "x" type: FLOAT32 shape { dim: 1 dim: 2 dim: 3 } }
operand { name: "s" type: INT32 shape { dim: 2 } filler { tag: "explicit" arg: "1" arg: "6" } }
operand { name: "y" type: FLOAT32 shape { dim: 1 dim: 6 } }
operation { type: "Reshape" input: "x" input: "s" output: "y" }
input: "x"
output: "y"
"""


def test_caffe():
    assert resized(CAFFE, "x=2,3,10,8") == CAFFE.replace("1, 3, 8, 8", "2, 3, 10, 8").replace("1, 4, 36", "2, 4, 48")
    assert "cannot state [batch, 3, 8, 8]" in refusal(CAFFE, "x=batch,3,8,8")
    dense = (
        CAFFE + 'layer { name: "f" type: "InnerProduct" bottom: "r" top: "f" inner_product_param { num_output: 2 } }'
    )
    assert "at 'f': InnerProduct needs axis 2 of 'r' to stay 36" in refusal(dense, "x=1,3,10,8")


def test_tensorflow():
    assert resized(TENSORFLOW, "x=?,2,3") == TENSORFLOW.replace("size: 1", "size: -1").replace(
        "int_val: 1", "int_val: -1"
    )
    assert "at 'y': MatMul matches" in refusal(TENSORFLOW, "x=1,4,3")


def test_recipe():
    assert resized(RECIPE, "x=4,2,3") == RECIPE.replace("dim: 1", "dim: 4").replace('arg: "1"', 'arg: "4"')
