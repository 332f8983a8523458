"""The stock modules, with the arguments that a row gives each, in order. No row writes what the parser fills in."""

from __future__ import annotations

from ast import literal_eval
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["layer", "block", "join", "head"]

SCALED = ("channels", "protos")  # the arguments that follow the scale's width

MEANINGS = {
    "activation": "Whether an activation follows",
    "align_corners": "Whether the corner pixels keep their places",
    "anchors": "The anchor boxes of each level, or how many each level has",
    "angles": "The numbers that describe a box's rotation",
    "area": "Into how many areas the pixels are split for attention",
    "attention": "Whether the inner blocks use attention",
    "axis": "The axis along which the inputs are joined; 1 is the channels",
    "bias": "Whether a bias is added",
    "branch": "The channels of each branch, which are not scaled",
    "c3k": "Whether the inner blocks are C3k. At scales m, l and x they always are",
    "ceil_mode": "Whether the output's size is rounded up",
    "channels": "The output channels",
    "classes": "The number of classes",
    "count": "How many times the inner step is repeated; not scaled",
    "dilation": "The distance between the kernel's taps",
    "embedding": "The size of the text embedding",
    "expansion": "The hidden channels, as a share of the output's",
    "factor": "By how much the height and width are multiplied",
    "first": "Whether this is the stem, which gives a quarter of the size",
    "gain": "By how much the height and width change",
    "group": "The groups of the convolution, which must divide its input and output channels",
    "heads": "The attention heads",
    "hidden": "The hidden channels, which are not scaled",
    "in_channels": "The input channels. They are not scaled, and must be what the input has",
    "index": "Which of the input's tensors is taken",
    "indices": "Which part of each input but the last is taken",
    "kernel": "The window's size",
    "kernels": "The sizes of the windows",
    "keypoints": "The number of keypoints, and of the numbers in each",
    "large_kernel": "Whether the inner blocks use a 7x7 kernel",
    "light": "Whether the inner convolutions are depthwise separable",
    "masks": "The number of prototype masks",
    "mlp_ratio": "The width of the attention's MLP, as a multiple of its input",
    "mode": "How new pixels are interpolated",
    "norm": "Whether batch normalisation is used",
    "out_channels": "The output channels, which are not scaled",
    "output_padding": "What is added to one side of the output",
    "pad": "The padding on each side",
    "parts": "The channels of each part, which are not scaled",
    "protos": "The channels from which the masks are made",
    "queries": "The number of boxes that are predicted",
    "residual": "Whether the block adds its input, which must then have its channels",
    "shortcut": "Whether a block adds its input, where the channels agree",
    "size": "The output's height and width",
    "stride": "The step between windows",
}


class Module(NamedTuple):
    """A "block" repeats inside itself, where any other kind is stacked. A "join" and a "head" read a list of rows."""

    name: str
    kind: Kind
    parameters: tuple[str, ...]
    defaults: Mapping[str, Any]
    doc: str

    @property
    def signature(self) -> str:
        words = (f"{name}={self.defaults[name]!r}" if name in self.defaults else name for name in self.parameters)
        return f"[{', '.join(words)}]"


def _modules(kind: Kind, *rows: tuple[str, str, str]) -> dict[str, Module]:
    found = {}
    for names, arguments, doc in rows:
        parts = [argument.partition("=") for argument in arguments.split()]
        defaults = {name: literal_eval(default) for name, _, default in parts if default}
        parameters = tuple(name for name, _, _ in parts)
        found.update({name: Module(name, kind, parameters, defaults, doc) for name in names.split()})
    return found


_CSP = "channels shortcut=True group=1 expansion=0.5"
_TORCH_CONV = "kernel stride=1 pad=0"
_TORCH_REST = "padding_mode='zeros' device=None dtype=None"
ELEMENTWISE = tuple(
    f"nn.{name}"
    for name in [
        "Identity",
        "ReLU",
        "ReLU6",
        "LeakyReLU",
        "SiLU",
        "GELU",
        "ELU",
        "SELU",
        "CELU",
        "Mish",
        "Sigmoid",
        "Tanh",
        "Hardswish",
        "Hardsigmoid",
        "Hardtanh",
        "Softplus",
        "Softmax",
        "Dropout",
        "Dropout2d",
    ]
)

_TORCH = _modules(
    "layer",
    (" ".join(ELEMENTWISE), "", "Keeps its input's shape."),
    ("nn.BatchNorm2d", "", "Normalises each channel. The parser replaces its arguments."),
    ("nn.GroupNorm", "group in_channels eps=1e-05 affine=True", "Normalises groups of channels."),
    ("nn.Upsample", "size=None factor=None mode='nearest' align_corners=None recompute=None", "Resizes the image."),
    (
        "nn.MaxPool2d",
        "kernel stride=None pad=0 dilation=1 return_indices=False ceil_mode=False",
        "The largest value in each window.",
    ),
    (
        "nn.AvgPool2d",
        "kernel stride=None pad=0 ceil_mode=False count_include_pad=True divisor=None",
        "The mean of each window.",
    ),
    ("nn.AdaptiveAvgPool2d", "size", "Averages down to a size."),
    ("nn.AdaptiveMaxPool2d", "size return_indices=False", "Takes the largest values, down to a size."),
    ("nn.ZeroPad2d", "sides", "Pads the left, right, top and bottom with zeros."),
    (
        "nn.Conv2d",
        f"in_channels out_channels {_TORCH_CONV} dilation=1 group=1 bias=True {_TORCH_REST}",
        "A bare convolution. The parser scales nothing, and takes the channels to stay as they were.",
    ),
    (
        "nn.ConvTranspose2d",
        f"channels {_TORCH_CONV} output_padding=0 group=1 bias=True dilation=1 {_TORCH_REST}",
        "A bare transposed convolution.",
    ),
    ("nn.PixelShuffle", "gain", "Moves channels into pixels. The parser takes the channels to stay as they were."),
    ("nn.PixelUnshuffle", "gain", "Moves pixels into channels. The parser takes the channels to stay as they were."),
    ("nn.Flatten", "start=1 end=-1", "Merges axes."),
    ("nn.Linear", "in_channels out_channels bias=True", "A fully connected layer on the last axis."),
)

_SHARED = {
    **_TORCH,
    **_modules(
        "layer",
        (
            "Conv",
            "channels kernel=1 stride=1 pad=None group=1 dilation=1 activation=True",
            "Convolution, batch normalisation and activation. With no pad, it pads by half the kernel.",
        ),
        ("DWConv", "channels kernel=1 stride=1 dilation=1 activation=True", "A Conv with as many groups as fit."),
        ("GhostConv", "channels kernel=1 stride=1 group=1 activation=True", "A Conv that derives half its channels."),
        (
            "Focus",
            "channels kernel=1 stride=1 pad=None group=1 activation=True",
            "Moves each 2x2 patch into channels, and then applies a Conv.",
        ),
        (
            "DWConvTranspose2d",
            "channels kernel=1 stride=1 pad=0 output_padding=0",
            "A transposed convolution with as many groups as fit.",
        ),
        ("GhostBottleneck", "channels kernel=3 stride=1", "Two GhostConvs and a shortcut. Only stride 2 has effect."),
        ("SPP", "channels kernels=(5,9,13)", "Joins max pools of several sizes."),
    ),
    **_modules(
        "block",
        ("BottleneckCSP C3", _CSP, "Bottlenecks beside a bypass."),
        ("C3x", _CSP, "A C3 with 1x3 and 3x1 kernels."),
        ("C3TR", _CSP, "A C3 with transformer layers."),
        ("C3Ghost", _CSP, "A C3 with GhostBottlenecks."),
    ),
    **_modules("join", ("Concat", "axis=1", "Joins its inputs, which must agree on every other axis.")),
}

ULTRALYTICS = {
    **_SHARED,
    **_modules(
        "layer",
        (
            "Conv2",
            "in_channels out_channels kernel=3 stride=1 pad=None group=1 dilation=1 activation=True",
            "A Conv with a 1x1 branch. The parser scales nothing, and takes the channels to stay as they were.",
        ),
        (
            "RepConv",
            "in_channels out_channels kernel=3 stride=1 pad=1 group=1 dilation=1 activation=True norm=False "
            "deploy=False",
            "3x3 and 1x1 branches. The parser scales nothing, and takes the channels to stay as they were.",
        ),
        ("RepVGGDW", "in_channels", "Depthwise 7x7 and 3x3 branches."),
        (
            "ConvTranspose",
            "channels kernel=2 stride=2 pad=0 norm=True activation=True",
            "Transposed convolution, batch normalisation and activation.",
        ),
        ("SCDown", "channels kernel stride", "A 1x1 Conv, and then a depthwise one."),
        ("ADown AConv", "channels", "Halves the size, rounding down."),
        ("Bottleneck", "channels shortcut=True group=1 kernels=(3,3) expansion=0.5", "Two Convs and a shortcut."),
        ("SPPF", "channels kernel=5 count=3 shortcut=False", "Joins a chain of max pools."),
        ("SPPELAN", "channels hidden kernel=5", "Joins a chain of three max pools."),
        ("RepNCSPELAN4", "channels hidden branch count=1", "Joins a chain of two CSP branches."),
        ("ELAN1", "channels hidden branch", "Joins a chain of two Convs."),
        ("PSA", "channels expansion=0.5", "Self-attention on a part of the channels."),
        (
            "AIFI",
            "hidden=2048 heads=8 dropout=0 activation=None norm_first=False",
            "A transformer encoder over the pixels.",
        ),
        ("HGStem", "hidden out_channels", "The stem of HGNetV2, which gives a quarter of the size."),
        (
            "ResNetLayer",
            "in_channels out_channels stride first count=1 widening=4",
            "A stage of ResNet, with four times the written output channels; or its stem.",
        ),
        ("CBLinear", "parts kernel=1 stride=1 pad=None group=1", "A convolution that is split for CBFuse."),
        ("Index", "out_channels index=0", "Takes one tensor from a list."),
        (
            "TorchVision",
            "out_channels model weights='DEFAULT' unwrap=True truncate=2 split=False",
            "A model of torchvision's.",
        ),
        ("Classify", "classes kernel=1 stride=1 pad=None group=1", "Pools the image, and scores each class."),
    ),
    **_modules(
        "block",
        ("C1", "channels", "A 1x1 Conv, and 3x3 ones with a shortcut."),
        ("C2", _CSP, "Bottlenecks on half of the hidden channels."),
        ("C2f", "channels shortcut=False group=1 expansion=0.5", "Joins the outputs of a chain of Bottlenecks."),
        (
            "C3k2",
            "channels c3k=False expansion=0.5 attention=False group=1 shortcut=True",
            "A C2f whose inner blocks may be C3k.",
        ),
        (
            "C2fCIB",
            "channels shortcut=False large_kernel=False group=1 expansion=0.5",
            "A C2f with depthwise inner blocks.",
        ),
        ("RepC3", "channels expansion=1.0", "A chain of RepConvs beside a bypass."),
        ("C2PSA C2fPSA", "channels expansion=0.5", "A chain of self-attention blocks on a part of the channels."),
        (
            "C2fAttn",
            "channels embedding heads guide=512 shortcut=False group=1 expansion=0.5",
            "A C2f that attends to text.",
        ),
        (
            "A2C2f",
            "channels attention=True area=1 residual=False mlp_ratio=2.0 expansion=0.5 group=1 shortcut=True",
            "A C2f with area attention. At scales l and x the parser appends True and 1.2 to the arguments.",
        ),
        (
            "HGBlock",
            "hidden out_channels kernel light=False shortcut=False activation=None",
            "Joins a chain of Convs, as in HGNetV2.",
        ),
    ),
    **_modules("join", ("CBFuse", "indices", "Resizes a part of each CBLinear to its last input, and adds them.")),
    **_modules(
        "head",
        ("Detect v10Detect", "classes", "Predicts a box and class scores at each pixel of each input."),
        ("Segment Segment26", "classes masks protos", "Predicts boxes, class scores and masks."),
        ("Pose Pose26", "classes keypoints", "Predicts boxes, class scores and keypoints."),
        ("OBB OBB26", "classes angles", "Predicts rotated boxes and class scores."),
        ("WorldDetect YOLOEDetect", "classes embedding norm", "Predicts boxes, and scores them against text."),
        (
            "YOLOESegment YOLOESegment26",
            "classes masks protos embedding norm",
            "Predicts boxes and masks, and scores them against text.",
        ),
        (
            "RTDETRDecoder",
            "classes hidden=256 queries=300 points=4 heads=8 count=6 feedforward=1024 dropout=0.0 activation=None "
            "eval_index=-1 denoising=100 label_noise=0.5 box_noise=1.0 learnt_queries=False",
            "A transformer decoder that predicts a box and class scores for each query.",
        ),
        ("SemanticSegment", "classes", "Scores each class at each pixel of its first input."),
        ("Depth", "hidden mode=None", "Predicts depth from levels that each have half the size of the one before."),
        (
            "ImagePoolingAttn",
            "hidden embedding=512 heads=8 kernel=3 gate=False",
            "Updates the text's embedding from its inputs. No row needs to read it.",
        ),
    ),
}

YOLOV5 = {
    **_SHARED,
    **_modules(
        "layer",
        ("Bottleneck", _CSP, "A 1x1 and a 3x3 Conv, and a shortcut."),
        ("SPPF", "channels kernel=5", "Joins a chain of three max pools."),
        (
            "CrossConv",
            "channels kernel=3 stride=1 group=1 expansion=1.0 shortcut=False",
            "A Conv along the width, and one along the height.",
        ),
        ("MixConv2d", "channels kernels=(1,3) stride=1 equal=True", "Convolutions of several sizes, side by side."),
        ("C3SPP", "channels kernels=(5,9,13) count=1 shortcut=True group=1 expansion=0.5", "A C3 around an SPP."),
        ("Contract", "gain", "Moves pixels into channels."),
        ("Expand", "gain", "Moves channels into pixels."),
    ),
    **_modules(
        "head",
        ("Detect", "classes anchors", "Predicts a box and class scores for each anchor at each pixel of each input."),
        ("Segment", "classes anchors masks protos", "Predicts boxes, class scores and masks for each anchor."),
    ),
}
