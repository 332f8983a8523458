"""The layer types: the block that holds their fields, how many blobs they take and give, and what they do."""

from __future__ import annotations

from typing import NamedTuple

MANY = 1 << 30

# Type, block, bottoms, tops, description.
_STOCK = """
AbsVal - 1 1 The absolute value of each element.
Accuracy accuracy 2 1-2 The share of samples whose label is among the best scores.
ArgMax argmax 1 1 The indices of the largest values.
BatchNorm batch_norm 1 1 Normalises each channel to mean 0 and variance 1. A Scale layer usually follows.
BatchReindex - 2 1 Picks samples of the first bottom by the indices in the second.
Bias bias 1-2 1 Adds a learned blob, or the second bottom, repeated along the other axes.
BNLL - 1 1 log(1 + exp(x)) of each element.
Clip clip 1 1 Limits each element to a range.
Concat concat 1+ 1 Joins its bottoms along one axis; all other dims must agree.
ContrastiveLoss contrastive_loss 3 0-1 Draws similar pairs together and pushes others apart.
Convolution convolution 1+ 1+ Slides learned filters over its bottom. Sizes round down.
Crop crop 2 1 Cuts the first bottom to the size of the second, from `axis` on.
Data data 0 1-2 Reads batches and labels from an LMDB or LevelDB database.
Deconvolution convolution 1+ 1+ A transposed convolution, which enlarges its bottom by the stride.
Dropout dropout 1 1 Zeroes random elements in training.
DummyData dummy_data 0 1+ Blobs of constant or random values.
Eltwise eltwise 2+ 1 The sum, product or maximum of bottoms of one shape. It never broadcasts.
ELU elu 1 1 Keeps positive elements, and gives alpha * (exp(x) - 1) for the others.
Embed embed 1 1 Looks up a learned vector for each index.
EuclideanLoss loss 2 0-1 Half the mean squared distance between two blobs.
Exp exp 1 1 base ^ (shift + scale * x) of each element.
Filter - 2+ 1+ Keeps the samples for which the last bottom is not 0.
Flatten flatten 1 1 Merges a run of axes into one.
HDF5Data hdf5_data 0 1+ Reads each top from the HDF5 dataset of its name.
HDF5Output hdf5_output 2 0 Writes data and labels to an HDF5 file.
HingeLoss hinge_loss 2 0-1 The margin loss of a support vector machine.
Im2col convolution 1 1 Lays each window's elements out along the channels.
ImageData image_data 0 2 Reads batches and labels from a list of image files.
InfogainLoss infogain_loss 2-3 0-2 A softmax loss that weighs each confusion by a matrix.
InnerProduct inner_product 1 1 A fully connected layer over everything from `axis` on.
Input input 0 1+ Blobs that the caller fills.
Log log 1 1 The logarithm of shift + scale * x for each element.
LRN lrn 1 1 Divides each element by a measure of its neighbours.
LSTM recurrent 2-5 1-3 Long short-term memory over a [time, batch, ...] bottom.
LSTMUnit - 3 2 The gates of one LSTM step.
MemoryData memory_data 0 2 Batches and labels that the caller holds in memory.
MultinomialLogisticLoss loss 2 0-1 The negative logarithm of each label's probability.
MVN mvn 1 1 Normalises each sample to mean 0 and variance 1.
Parameter parameter 0 1 A learned blob.
Pooling pooling 1 1-2 The maximum or mean of each window. Sizes round up unless told otherwise.
Power power 1 1 (shift + scale * x) ^ power of each element.
PReLU prelu 1 1 A ReLU with a learned slope below 0.
Python python 0+ 0+ Runs a Python class, which decides the shapes.
Reduction reduction 1 1 Sums or averages `axis` and all axes after it.
ReLU relu 1 1 Keeps positive elements and zeroes, or scales, the others.
Reshape reshape 1 1 Gives the same elements other dims.
RNN recurrent 2-4 1-2 A plain recurrent layer over a [time, batch, ...] bottom.
Scale scale 1-2 1 Multiplies by a learned blob, or the second bottom, repeated along the other axes.
Sigmoid sigmoid 1 1 1 / (1 + exp(-x)) of each element.
SigmoidCrossEntropyLoss loss 2 0-1 The cross-entropy between the sigmoid of scores and their targets.
Silence - 1+ 0 Uses up blobs, so that they are not outputs of the net.
Slice slice 1 1+ Cuts its bottom along one axis, a part for each top.
Softmax softmax 1 1 Turns scores along one axis into probabilities.
SoftmaxWithLoss softmax 2 0-2 The cross-entropy between the softmax of scores and their labels.
Split - 1 1+ Copies its bottom to each top.
SPP spp 1 1 Pools a pyramid of grids into a vector of fixed length.
Swish swish 1 1 x * sigmoid(beta * x) of each element.
TanH tanh 1 1 The hyperbolic tangent of each element.
Threshold threshold 1 1 1 for each element above the threshold, else 0.
Tile tile 1 1 Repeats its bottom along one axis.
WindowData window_data 0 2 Reads batches of labelled windows from images.
"""

_FORKS = """
AnnotatedData data 0 1-2 Reads images and their boxes from a database (SSD).
Axpy - 3 1 scale * x + y, with a scale for each channel (SENet).
BN bn 1+ 1+ Batch normalisation with a learned scale and shift.
BoxAnnotatorOHEM box_annotator_ohem 4 2 Keeps the labels and box weights of the hardest regions (R-FCN).
CenterLoss center_loss 2+ 0+ The distance of features from the centre of their class.
Convolution3D convolution3d 1+ 1+ A convolution over the frames, height and width of clips (C3D).
ConvolutionDepthwise convolution 1 1 A convolution with one filter for each channel.
Deconvolution3D convolution3d 1+ 1+ A transposed convolution over clips (C3D).
DenseImageData dense_image_data 0 2 Reads images and a label for each pixel (SegNet).
DepthwiseConvolution convolution 1+ 1+ A convolution made fast for one group a channel.
DetectionEvaluate detection_evaluate 2+ 1 Matches detections with the true boxes (SSD).
DetectionOutput detection_output 3+ 1 Decodes boxes and keeps the best that do not overlap (SSD).
Interp interp 1-2 1 Resizes by bilinear interpolation (PSPNet, DeepLab).
MultiBoxLoss multibox_loss 4+ 0-1 The loss of box positions and classes (SSD).
Normalize norm 1 1+ Scales features to unit length, then by a learned factor (SSD).
Permute permute 1 1 Reorders axes (SSD).
Pooling3D pooling3d 1 1+ A pool over the frames, height and width of clips. Sizes round up (C3D).
PriorBox prior_box 1-2 1 The default boxes for each cell of a feature map (SSD).
PSROIPooling psroi_pooling 2 1 Pools each bin of a region from channels of its own (R-FCN).
ReLU6 relu6 1 1 Limits each element to the range from 0 to 6.
Reorg reorg 1 1 Moves blocks of pixels into channels (YOLO).
Reverse reverse 1 1 Reverses one axis, usually time (CRNN).
ROIAlign roi_align 2 1 Samples each region to a fixed size (Mask R-CNN).
ROIPooling roi_pooling 2 1 Pools each region to a fixed size (Fast R-CNN).
ShuffleChannel shuffle_channel 1 1 Interleaves groups of channels (ShuffleNet).
SmoothL1Loss smooth_l1_loss 2-4 0-1 A regression loss that is squared near 0 and linear beyond (Fast R-CNN).
SmoothL1LossOHEM loss 2+ 0+ SmoothL1Loss that also gives each sample's loss (R-FCN).
SoftmaxWithLossOHEM softmax 2+ 0+ SoftmaxWithLoss that also gives each sample's loss (R-FCN).
Transpose transpose 1 1 Reorders axes (CRNN).
Upsample upsample 1-2 1 Enlarges by a pool's mask (SegNet) or, with one bottom, by repeating pixels (YOLO).
VideoData video_data 0 1+ Reads clips and their labels from a list of videos (C3D).
VideoSegmentationData video_data 0 1+ Reads clips and a label for each voxel (C3D).
VideoWithVoxelTruthData video_data 0 1+ Reads clips and target values for each voxel (C3D).
VoxelSoftmax - 1 1 Turns each voxel's scores into probabilities (C3D).
VoxelSoftmaxLoss - 2 0+ The cross-entropy between each voxel's scores and its label (C3D).
"""

_SYNOPSYS = """
Add - 1+ 1 The sum of two bottoms, which broadcast (Synopsys).
BatchToSpaceND batch_to_space_nd 1 1 Moves blocks of the batch into the axes after it, then crops them (Synopsys).
DepthToSpace depth_to_space 1 1 Moves channels into blocks of pixels (Synopsys).
Div - 1+ 1 The quotient of two bottoms, which broadcast (Synopsys).
ICNetSubgraph - 1 1 ICNet's pyramid of pools, resized and summed (Synopsys).
Maximum - 1+ 1 The larger elements of two bottoms, which broadcast (Synopsys).
Minimum - 1+ 1 The smaller elements of two bottoms, which broadcast (Synopsys).
MirrorPad mirror_pad 1+ 1 Pads each axis with its own elements, mirrored (Synopsys).
Mul mul 1+ 1 The product of two bottoms, or of one and a learned blob, which broadcast (Synopsys).
Pad pad 1+ 1 Adds a constant before and after each axis (Synopsys).
ResizeBilinear resize_bilinear 1+ 1 Resizes by bilinear interpolation (Synopsys).
ResizeNearestNeighbor resize_nearest_neighbor 1+ 1 Resizes by repeating or dropping pixels (Synopsys).
SpaceToBatchND space_to_batch_nd 1 1 Pads the axes after the batch, then moves blocks of them into it (Synopsys).
SpaceToDepth space_to_depth 1 1 Moves blocks of pixels into channels (Synopsys).
Squeeze squeeze 1 1 Drops axes of size 1 (Synopsys).
Sub - 1+ 1 The difference of two bottoms, which broadcast (Synopsys).
UpsampleDarknet upsample_darknet 1 1 Repeats each pixel along the last two axes (Synopsys).
"""

# Functions of each element that forks add. No field of theirs bears on the shape.
_ELEMENT_WISE = """
Atan BReLU Ceil CELU Cos Erf Floor GELU Gelu HardSigmoid HardSwish HardTanh Hardsigmoid Hardswish HSigmoid Hsigmoid
HSwish Hswish LeakyReLU Mish Round RReLU ScaledTanH SELU SeLU SeLUDropout SiLU Sin Softplus SoftPlus Softsign Sqrt
ThresholdedReLU
"""
ELEMENT_WISE = frozenset(_ELEMENT_WISE.split())

# Layers of forks that are no misspellings, though they look it.
_LOOKALIKES = {"CRELU", "GRU", "FLIP", "SWITCH"}


def is_lookalike(name: str, stock: str) -> bool:
    """Whether a type that resembles a stock one is likelier a fork's, as SegAccuracy and ImageGtData are."""
    return name == "Lstm" or name.upper() in _LOOKALIKES or len(name.replace("_", "")) > len(stock) + 1


class LayerType(NamedTuple):
    block: str
    bottoms: range
    tops: range
    doc: str
    stock: bool


def _counts(text: str) -> range:
    low, _, high = text.replace("+", f"-{MANY}").partition("-")
    return range(int(low), int(high or low) + 1)


def _read(table: str, stock: bool) -> dict[str, LayerType]:
    rows = (line.split(" ", 4) for line in table.strip().split("\n"))
    return {
        name: LayerType("" if block == "-" else f"{block}_param", _counts(bottoms), _counts(tops), doc, stock)
        for name, block, bottoms, tops, doc in rows
    }


_FUNCTION = LayerType("", _counts("1+"), _counts("1+"), "A function of each element, which keeps the shape.", False)

SYNOPSYS_TYPES = _read(_SYNOPSYS, False)
TYPES = _read(_STOCK, True) | _read(_FORKS, False) | SYNOPSYS_TYPES | dict.fromkeys(sorted(ELEMENT_WISE), _FUNCTION)
DATA_SETS = frozenset({"Data", "AnnotatedData", "ImageData", "DenseImageData", "HDF5Data", "WindowData"})

# Whatever a fork adds to these, the top has the shape of the first bottom.
_SHAPE_KEEPING = """
AbsVal BatchNorm Bias BN BNLL Clip Dropout ELU Exp Log LRN Normalize Power PReLU ReLU ReLU6 Scale ShuffleChannel Sigmoid
Softmax Swish TanH Threshold
"""
SHAPE_KEEPING = ELEMENT_WISE | frozenset(_SHAPE_KEEPING.split())
