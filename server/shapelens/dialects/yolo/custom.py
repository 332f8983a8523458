"""Modules that no stock parser has. Nearly every edited file has one, so none is an error."""

from __future__ import annotations

import re
from collections.abc import Sequence

from shapelens.dialects.yolo.catalog import ULTRALYTICS, YOLOV5
from shapelens.dialects.yolo.ops import rule
from shapelens.dialects.yolo.row import LAYOUT, SPATIAL, Row
from shapelens.dialects.yolo.scaling import is_number
from shapelens.graph.arguments import Undecided
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.graph.uses import Contraction, WeightUse
from shapelens.shapes.dims import ceildiv
from shapelens.shapes.failure import Failure, misspelt_operator
from shapelens.shapes.tensor import UNKNOWN, Tensor
from shapelens.syntax.spelling import closest, did_you_mean

# Forks' variants of these keep their channels and size. One of Conv may halve the size with no stride written.
_BLOCKS = [
    "RepNCSPELAN4",
    "BottleneckCSP",
    "SPPELAN",
    "C2fCIB",
    "A2C2f",
    "C2PSA",
    "RepC3",
    "C3k2",
    "SPPF",
    "C2f",
    "SPP",
    "C3",
    "C2",
]
_HEAD = re.compile("Detect|Segment|Pose|OBB|Classify|Decoder|Head")
# The other layers of torch.nn.
_TORCH = re.compile(
    r"nn\.(?:(?:Lazy)?(?:Conv|ConvTranspose|BatchNorm|InstanceNorm)[123]d|(?:Adaptive|Fractional)?(?:Avg|Max|LP)Pool[123]d"
    r"|(?:Zero|Constant|Circular|Reflection|Replication)Pad[123]d|MaxUnpool[123]d|\w*Dropout(?:[13]d)?|\w+Loss"
    r"|Upsampling(?:Bilinear|Nearest)2d|(?:Layer|RMS|SyncBatch|LocalResponse)Norm|(?:GRU|LSTM|RNN)(?:Cell)?|Embedding(?:Bag)?"
    r"|Transformer(?:(?:En|De)coder(?:Layer)?)?|(?:Hard|Soft|Tanh)shrink|Soft(?:min|sign|max2d)|Log(?:Sigmoid|Softmax)"
    r"|[PR]ReLU|GLU|Threshold|Bilinear|LazyLinear|ChannelShuffle|Fold|Unfold|Unflatten|MultiheadAttention|Sequential"
    r"|Module(?:List|Dict)?|CosineSimilarity|PairwiseDistance|CrossMapLRN2d)"
)


def is_head(node: Node) -> bool:
    module = node.data and node.data.module
    return module.kind == "head" or module.name == "Classify" if module else bool(_HEAD.search(node.op))


def takes_channels(node: Node) -> bool:
    """Whether a row is written as one of Conv or C2f is."""
    written = node.data
    return bool(written and not written.is_list and written.arguments and is_number(written.arguments[0]))


def built_on(node: Node) -> str | None:
    """The stock module whose name a custom one starts or ends with, if the row is written as one of that is."""
    if node.data.is_list:
        is_plain = node.data.arguments in ((), (1,))
        return "Concat" if is_plain and re.search(r"^Concat|Concat\d?$", node.op) else None
    if node.op.startswith("AIFI"):
        return "AIFI"
    bases = (base for base in _BLOCKS if re.search(rf"^{base}(?![0-9])|{base}$", node.op))
    return next(bases, None) if takes_channels(node) and node.data.arguments[0] >= 16 else None


def refuse_forked(node: Node) -> None:
    """yolov7's RepConv, which forks take over, is [channels, 3, stride]. Ultralytics' own could not be built so."""
    if node.op == "RepConv" and not node.own_op and node.data.arguments[1:3] in ((3, 1), (3, 2)):
        message = "This RepConv is written as yolov7's, for which there is no rule, so its output is not checked"
        raise Failure("unknown-operator", message, severity="information", once=True)


def infer_custom(node: Node, inputs: Sequence[Tensor | None], context: Context, *, yolov5: bool) -> list[Tensor]:
    if len(node.outputs) > 1:
        _assume(node, context, f"a whole backbone, which counts as {len(node.outputs)} rows at strides from 2 up")
        x = inputs[0] or UNKNOWN if inputs else UNKNOWN
        sizes = ([ceildiv(x.dim(axis), 2 << level) for axis in SPATIAL] for level in range(len(node.outputs)))
        return [Tensor(x.dtype, (x.dim(0), None, *size), LAYOUT) for size in sizes]
    base = built_on(node)
    if base is None or not inputs:
        raise _without_rule(node.op, yolov5)
    _assume(node, context, f"shaped like {base}")
    op = Row(node, inputs, context, ULTRALYTICS[base], yolov5=yolov5)
    if base == "Concat":
        join = rule.get(base)
        assert join is not None
        return [join(op)]
    if base == "AIFI":
        return [op[0]]
    op.values = {"channels": node.data.arguments[0]}
    try:
        op.same_size()
    except Undecided:
        context.remark("The file does not tell its scale")
    return [op.likely]


def _assume(node: Node, context: Context, what: str) -> None:
    context.assume(f"{node.op} is assumed to be {what}")
    message = f"There is no rule for {node.op}, so it is assumed to be {what}"
    context.report(Failure("unknown-operator", message, severity="information", once=True))
    context.note(WeightUse("weights", None))
    context.note(Contraction((None,)))


def _without_rule(name: str, yolov5: bool) -> Failure:
    stock = YOLOV5 if yolov5 else ULTRALYTICS
    if re.fullmatch(r"nn\.\w+", name) and not _TORCH.fullmatch(name):
        near = closest(name, [known for known in stock if known.startswith("nn.")])
        message = f"torch.nn has no layer '{name[3:]}'{did_you_mean(near)}"
        return Failure("unknown-operator", message, suggestion=near)
    # Forks' names lie close to the stock ones, so only another case is taken for a slip.
    if near := next((known for known in stock if name.lower() == known.lower()), None):
        return misspelt_operator(f"There is no stock module '{name}'", near)
    message = f"There is no rule for {name}, so its output is not checked"
    return Failure("unknown-operator", message, severity="information", once=True)
