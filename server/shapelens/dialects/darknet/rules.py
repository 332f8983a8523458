"""What each section gives. An image is [batch, channels, height, width], and a vector [batch, length]."""

from shapelens.dialects.darknet.catalog import CHOICES, HEADS
from shapelens.dialects.darknet.layer import FLOAT, Layer, entries, head_channels, image
from shapelens.graph.arguments import Rule
from shapelens.graph.registry import Registry
from shapelens.graph.uses import DimsUse, WeightUse, WindowUse
from shapelens.shapes.checks import require_dim, same_shape
from shapelens.shapes.dims import Dim, floordiv, mul, product, show
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.joins import concat
from shapelens.shapes.requirements import indivisible, unequal
from shapelens.shapes.tensor import Tensor
from shapelens.shapes.window import Window, check_window, slide

rule: Registry[Rule[Layer]] = Registry(__name__, ())

AXES = (2, 3)


@rule("net", "network")
def net(op: Layer) -> Tensor:
    """One image, whatever `batch` says."""
    keys = ("channels", "height", "width")
    if op.integer("inputs") > 0 and not all(map(op.integer, keys)):
        return Tensor(FLOAT, (1, op.integer("inputs")))
    op.note(DimsUse("input", (1, *map(op.integer, keys))))
    return image(1, *(op.integer(key, least=1) for key in keys))


def _slide(op: Layer, x: Tensor, window: Window, channels: Dim, *, learned: bool) -> Tensor:
    """`antialiasing` moves the stride to a blur. The next layer reads that, but an index names what was before it."""
    op.note(WindowUse(window, AXES, learned=learned))
    check_window(window)
    if not (blur := op.integer("antialiasing", 0)):
        return slide(x, window, AXES, channels=(1, channels), overhang=True)
    sharp = slide(x, window._replace(stride=(1, 1)), AXES, channels=(1, channels), overhang=True)
    window = Window((2, 2) if blur == 2 else (3, 3), window.stride, padding="valid" if blur == 2 else "half")
    return slide(sharp, window._replace(rounding="truncate"), AXES, overhang=True)._replace(extra=sharp.shape)


def _convolve(op: Layer, width: str) -> Tensor:
    """`dilation` is not in the formula, since Darknet pads for it."""
    x, size, padding = op.image(), op.integer("size"), op.integer("padding", 0)
    window = Window((size, size), op.strides(), (1, 1), ((padding, padding),) * 2, rounding="truncate")
    if op.integer("pad"):
        window = window._replace(pads=((0, 0),) * 2, padding="same" if op.name == "local" else "half")
    return _slide(op, x, window, op.number(width, "width", least=1), learned=True)


@rule("convolutional", "conv")
def convolutional(op: Layer) -> Tensor:
    y, size, groups = _convolve(op, "filters"), op.integer("size"), max(op.integer("groups"), 1)
    share = floordiv(op[0].dim(1), groups)
    op.learn((y.dim(1), share, size, size), y.dim(1), op.node.data)
    op.contract(product(y.extra) if isinstance(y.extra, tuple) else y.size, share, size, size)
    if any(isinstance(count, int) and count % groups for count in (op[0].dim(1), y.dim(1))):
        found = f"{operand(0)} has {show(op[0].dim(1))} and filters is {y.dim(1)}"
        message = f"{OP} leaves channels out unless they divide into {groups} groups, but {found}"
        op.warn(Failure("invalid-attribute", message, attribute="groups"))
    return y


@rule("local")
def local(op: Layer) -> Tensor:
    y, size = _convolve(op, "filters"), op.integer("size")
    op.learn((*(y.shape or ())[1:], op[0].dim(1), size, size), _length(y))
    op.contract(y.size, op[0].dim(1), size, size)
    return y


@rule("crnn", "conv_lstm", "rnn", "gru", "lstm")
def recurrent(op: Layer) -> Tensor:
    op.note(WeightUse("weights", None))
    op.contract(None)
    if op.name in ("crnn", "conv_lstm"):
        return _convolve(op, "output")
    output = op.number("output", "width", least=1)
    return Tensor(FLOAT, (op[0].dim(0), output)) if op.name == "gru" else image(op[0].dim(0), output, 1, 1)


@rule("connected", "conn")
def connected(op: Layer) -> Tensor:
    output = op.number("output", "width", least=1)
    op.learn((output, _length(op[0])), output)
    op.contract(op[0].size, output)
    return image(op[0].dim(0), output, 1, 1)


@rule("maxpool", "max", "local_avgpool", "local_avg")
def pool(op: Layer) -> Tensor:
    """`padding` is the total of both sides."""
    x, size = op.image(), op.integer("size", op.integer("stride"))
    if op.integer("maxpool_depth", 0):
        return image(x.dim(0), op.number("out_channels", "width", least=1), x.dim(2), x.dim(3))
    total = op.integer("padding", 0)
    window = Window((size, size), op.strides(), (1, 1), ((total // 2, total - total // 2),) * 2, rounding="truncate")
    return _slide(op, x, window if op.has("padding") else window._replace(padding="same"), x.dim(1), learned=False)


@rule("avgpool", "avg")
def avgpool(op: Layer) -> Tensor:
    return image(op.image().dim(0), op[0].dim(1), 1, 1)


@rule("upsample")
def upsample(op: Layer) -> Tensor:
    x, stride = op.image(), op.integer("stride")
    if op.number("stride", "scale") == 0:
        raise op.invalid("stride", "a factor other than 0")
    sizes = [mul(x.dim(axis), stride) if stride > 0 else floordiv(x.dim(axis), -stride) for axis in AXES]
    return op.nonempty(image(x.dim(0), x.dim(1), *sizes))


@rule("reorg", "reorg3d")
def reorg(op: Layer) -> Tensor:
    x, stride = op.image(), op.number("stride", "scale", least=1)
    spatial, deep = (mul, floordiv) if op.integer("reverse") else (floordiv, mul)
    return op.nonempty(image(x.dim(0), deep(x.dim(1), mul(stride, stride)), *(spatial(x.dim(a), stride) for a in AXES)))


@rule("crop")
def crop(op: Layer) -> Tensor:
    return image(op.image().dim(0), op[0].dim(1), op.integer("crop_height", least=1), op.integer("crop_width", least=1))


@rule("history")
def history(op: Layer) -> Tensor:
    x = op.image()
    return image(x.dim(0), mul(x.dim(1), op.integer("history_size", least=1)), x.dim(2), x.dim(3))


@rule("implicit")
def implicit(op: Layer) -> Tensor:
    y = image(1, op.number("filters", "width", least=1), op.integer("atoms", least=1), 1)
    op.note(WeightUse("weights", y.shape))
    return y


@rule("batchnorm", "activation", "dropout", "normalization", "lrn", "empty", "silence")
def keep(op: Layer) -> Tensor:
    if op.name == "batchnorm":
        op.note(WeightUse("biases, scales, means and variances", (4, op[0].dim(1))))
    return op[0].with_shape(op[0].shape)


@rule("route")
def route(op: Layer) -> Tensor:
    layers, groups = op.named("layers"), op.integer("groups", least=1)
    if not 0 <= op.integer("group_id") < groups:
        op.warn(op.invalid("group_id", f"a number below groups ({groups})"))

    def part(y: Tensor) -> Tensor:
        return image(y.dim(0), floordiv(y.dim(1), groups), y.dim(2), y.dim(3))

    try:
        return op.nonempty(part(concat([image(x.dim(0), *map(x.dim, (1, 2, 3))) for x in layers], 1)))
    except Failure as failure:
        failure.likely, failure.certain = tuple(map(part, failure.likely)), tuple(map(part, failure.certain))
        raise


@rule("shortcut")
def shortcut(op: Layer) -> Tensor:
    """Channels may differ. Only an assert guards the sizes: builds without it halve `from`, as ResNets need."""
    try:
        y = same_shape([op.image(), *op.named("from")], skip=1)
    except Failure as failure:
        failure.tolerated = any(x.dim(2) == mul(op[0].dim(2), 2) for x in op.tensors)
        raise
    if (weighted := op.text("weights_type", "none")) != "none":
        op.choice("weights_type", *CHOICES["weights_type"])
        op.note(WeightUse("weights", (len(op.inputs), y.dim(1) if weighted == "per_channel" else 1)))
    return y


@rule("sam")
def sam(op: Layer) -> Tensor:
    return same_shape([op.image(), *op.named("from")])


@rule("scale_channels")
def scale_channels(op: Layer) -> Tensor:
    factors, (y,) = op.image(), op.named("from")
    for axis in (1, *AXES):
        if (axis in AXES) == bool(op.integer("scale_wh")):
            require_dim(factors, axis, y.dim(axis), other=Side(1, axis), likely=[y], certain=[y])
        else:
            require_dim(factors, axis, 1, likely=[y], certain=[y])
    return y


def _length(x: Tensor) -> Dim:
    return product(x.shape[1:]) if x.shape else None


def _vector(x: Tensor) -> Tensor:
    return Tensor(FLOAT, (x.dim(0), _length(x)))


def _require(found: Dim, needed: int, words: str, *likely: Tensor) -> None:
    if unequal(found, needed):
        said, sides = f"{OP} needs {needed} {words}, but {operand(0)} has {show(found)}", [Side(0, 1)]
        raise Failure("shape-mismatch", said, attribute="classes", sides=sides, dispute=(found, needed), likely=likely)


@rule(*HEADS)
def head(op: Layer) -> Tensor:
    x, (needed, reason) = op.image(), head_channels(op.node)
    y = image(x.dim(0), needed if needed > 0 else None, x.dim(2), x.dim(3))
    if entries(op.node, "counters_per_class") not in (0, op.integer("classes")):
        raise op.invalid("counters_per_class", f"one value for each of {op.integer('classes')} classes")
    _require(x.dim(1), needed, f"channels, {reason}", y)
    return y


@rule("detection")
def detection(op: Layer) -> Tensor:
    side, coords, num, classes = map(op.integer, ("side", "coords", "num", "classes"))
    reason = f"{side}*{side} cells * ({num} boxes * {coords + 1} + {classes} classes)"
    _require(_length(op[0]), side * side * ((1 + coords) * num + classes), f"values, {reason}")
    return _vector(op[0])


@rule("softmax", "soft", "cost", "contrastive")
def loss(op: Layer) -> Tensor:
    y, groups = _vector(op[0]), op.integer("groups", 1, least=1)
    if indivisible(y.dim(1), groups):
        message = f"{OP} needs values that divide into {groups} groups, but {operand(0)} has {show(y.dim(1))}"
        raise Failure("shape-mismatch", message, attribute="groups", sides=[Side(0, 1)], likely=[y], certain=[y])
    return y
