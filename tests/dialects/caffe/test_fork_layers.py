"""The rules for forks' layers, a case a line: type | settings | bottoms -> tops, or the code of what is said."""

import json

import pytest

from shapelens.dialects.caffe.catalog import TYPES
from tests.dialects.caffe.nets import net, said, top_shapes

CASES = """
Convolution | num_output: 4 kernel_size: 3 pad_t: 1 pad_b: 2 pad_r: 1 | [1,2,8,8] -> [1,4,9,7]
Convolution | num_output: 4 kernel_size: 1 pad_l: -2 | [1,2,8,8] -> [1,4,8,6]
Convolution | num_output: 4 kernel_size: 3 pad: 1 pad_l: 0 | [1,2,8,8] -> [1,4,8,8]
Convolution | num_output: 4 kernel_size: 3 pad: 1 pad_l: 1 | [1,2,8,8] -> invalid-attribute
Convolution | num_output: 4 kernel_size: 3 pad_l: 1 | [1,2,8] -> invalid-attribute
Convolution | num_output: 4 kernel_size: 5 stride: 2 pad_type: 1 | [1,2,9,8] -> [1,4,5,4]
ConvolutionDepthwise | kernel_size: 3 stride: 2 pad_b: 1 pad_r: 1 | [1,2,8,8] -> [1,2,4,4]
Deconvolution | num_output: 4 kernel_size: 3 stride: 2 pad_b: 1 | [1,2,8,8] -> [1,4,16,17]
Pooling | pool: AVE_EXC_PAD kernel_size: 3 pad: 1 | [1,2,8,8] -> [1,2,8,8]
Pooling | pool: AVE_TF kernel_size: 3 stride: 2 pad_b: 1 ceil_mode: false | [1,2,8,8] -> [1,2,4,3]
Pooling | kernel_size: 2 stride: 2 pad_t: 1 pad_b: 1 | [1,2,5,5] -> [1,2,3,3]
Pooling | kernel_size: 2 pad_b: 2 | [1,2,5,5] -> [1,2,?,?]
Pooling | kernel_size: 2 pad_type: 1 | [1,2,13,13] -> [1,2,13,13]
Reshape | pixelshuffler: 2 | [1,8,3,5] -> [1,2,6,10]
Reshape | pixelshuffler: 2 | [1,6,3,5] -> shape-mismatch
Eltwise | operation: DIV | [2,3] [2,3] -> [2,3]
DetectionOutput | num_classes: 3 no_permute: true | [1,4,2,2] [1,3,2,2] [1,2,16] -> [1,1,?,7]
Mish | | [2,3] -> [2,3]
HardSwish | | [2,3,4] -> [2,3,4]
GELU | | [2,3] [2] -> unknown-operator
Add | | [2,1,4] [3,1] -> [2,3,4]
Add | | [2,3] [2,4] -> shape-mismatch
Add | | [2,3] -> unknown-operator
Mul | mul_shape: [3,1] | [2,1,4] -> [2,3,4]
Pad | paddings: [0,0,1,2] | [2,3] -> [2,6]
Pad | paddings: [1,2] | [2,3] -> invalid-attribute
Pad | | [2,3] -> unknown-operator
SpaceToBatchND | block_shape: [2,3] paddings: [1,0,0,2] | [1,5,7,4] -> [6,3,3,4]
SpaceToBatchND | block_shape: [2,2] paddings: [0,0,0,0] | [1,5,8,4] -> shape-mismatch
BatchToSpaceND | block_shape: [2,3] crops: [1,0,0,2] | [6,3,3,4] -> [1,5,7,4]
BatchToSpaceND | block_shape: [2,3] crops: [1,0] | [6,3,3,4] -> invalid-attribute
DepthToSpace | block_size: 2 | [1,3,5,8] -> [1,6,10,2]
DepthToSpace | block_size: 2 data_format: "CRD" | [1,8,3,5] -> [1,2,6,10]
SpaceToDepth | block_size: 2 data_format: "NCHW" | [1,2,6,10] -> [1,8,3,5]
ResizeBilinear | output_height: 7 output_width: 9 | [1,3,5,2] -> [1,7,9,2]
ResizeBilinear | scale_height: 1.5 data_format: "NCHW" | [1,2,5,4] -> [1,2,7,4]
ResizeNearestNeighbor | scale_height: 2 scale_width: 0.7 | [1,5,10,2] -> [1,10,?,2]
UpsampleDarknet | stride: 2 | [1,2,3,4] -> [1,2,6,8]
Squeeze | axis: [2,-1] | [1,5,1,1] -> [1,5]
Squeeze | | [1,5,1,1] -> [5]
Squeeze | axis: 1 | [1,5] -> shape-mismatch
Convolution3D | num_output: 4 kernel_size: 3 kernel_depth: 5 stride: 2 temporal_pad: 1 | [1,2,8,9,9] -> [1,4,6,4,4]
Convolution3D | num_output: 4 kernel_size: 3 kernel_depth: 3 | [1,2,9,9] -> rank-mismatch
Convolution3D | num_output: 4 kernel_size: 3 | [1,2,8,9,9] -> unknown-operator
Deconvolution3D | num_output: 4 kernel_size: 4 kernel_depth: 2 stride: 2 pad: 1 | [1,2,3,5,5] -> [1,4,4,10,10]
Pooling3D | pool: AVE kernel_size: 2 kernel_depth: 2 stride: 2 temporal_stride: 2 pad: 1 | [1,2,5,5,5] -> [1,2,3,4,4]
VideoData | batch_size: 2 new_length: 8 new_height: 6 new_width: 7 use_image: true | -> [2,3,8,6,7] [2]
VideoData | batch_size: 2 new_length: 5 num_segments: 3 | -> unknown-operator
VideoSegmentationData | new_length: 4 crop_size: 6 | -> [1,y0_1,4,6,6] [1,1,4,6,6]
"""


@pytest.mark.parametrize("case", CASES.strip().split("\n"))
def test_rule(case):
    given, expected = case.split(" -> ")
    op, settings, bottoms = (part.strip() for part in given.split("|"))
    block = settings and f"{TYPES[op].block} {{ {settings} }}"
    text = net(op, block, *map(json.loads, bottoms.split()), tops=expected.count("[") or 1)
    if expected.startswith("["):
        assert top_shapes(text).replace(", ", ",") == expected
    else:
        assert [diagnostic.code for diagnostic in said(text)] == [expected]
