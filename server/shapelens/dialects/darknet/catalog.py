"""The sections and keys of AlexeyAB/darknet (src/parser.c)."""

from __future__ import annotations

from typing import NamedTuple


class Kind(NamedTuple):
    doc: str
    numbers: dict[str, int | None]  # the integers that rules read, with their defaults where those are fixed
    keys: frozenset[str]


def _kind(doc: str, numbers: str = "", others: str = "") -> Kind:
    pairs = [word.partition("=") for word in numbers.split()]
    defaults = {name: int(default) if default else None for name, _, default in pairs}
    return Kind(doc, defaults, frozenset([*defaults, *others.split(), *EVERY_LAYER]))


EVERY_LAYER = (
    *("burnin_update", "clip", "dont_update", "dontload", "dontloadscales", "learning_rate", "onlyforward"),
    *("stopbackward", "train_only_bn"),
)
_NET = """adam adversarial_lr angle aspect attention augment_speed B1 B2 badlabels_rejection_percentage batch blur
    burn_in contrastive contrastive_color contrastive_jit_flip cutmix decay dynamic_minibatch ema_alpha eps
    equidistant_point exposure flip gamma gaussian_noise hue label_smooth_eps learning_rate_min letter_box loss_scale
    max_batches max_chart_loss max_crop min_crop mixup momentum mosaic mosaic_bound num_sigmas_reject_badlabels
    optimized_memory policy power resize_step saturation scale scales seq_scales sequential_subdivisions sgdr_cycle
    sgdr_mult show_receptive_field step steps subdivisions time_steps track try_fix_nan unsupervised use_cuda_graph
    weights_reject_freq workspace_size_limit_MB"""
_CONV = """activation angle assisted_excitation bin_output binary coordconv dilation dot flipped grad_centr reverse
    rotate stream stretch stretch_sway sway wait_stream xnor"""
_YOLO = """anchors beta_nms cls_normalizer counters_per_class delta_normalizer ignore_thresh iou_loss iou_normalizer
    iou_thresh iou_thresh_kind jitter label_smooth_eps map mask max max_delta nms_kind obj_normalizer objectness_smooth
    random resize scale_x_y truth_thresh"""
_TRACKING = "dets_for_show dets_for_track embedding_layer sim_thresh track_ciou_norm track_history_size"
_BOXES = "class_scale coord_scale jitter max noobject_scale object_scale random rescore resize softmax sqrt"
_WINDOW = "size=1 stride=1 pad=0 padding=0 groups=1 batch_normalize=0"
_STEPPED = "output=1 size=3 stride=1 pad=0 padding=0"
_CELL = "activation batch_normalize dilation groups shortcut xnor"
_POOL = "size stride=1 stride_x stride_y padding"

KINDS = {
    "net": _kind("The image's size, and the settings for training.", "width=0 height=0 channels=0 inputs=0", _NET),
    "convolutional": _kind(
        "A convolution. `pad` is a flag for half the kernel, and `padding` an amount.",
        f"filters=1 {_WINDOW} stride_x stride_y antialiasing=0 cbn=0 share_index",
        _CONV,
    ),
    "local": _kind("A convolution with other weights at each place.", "filters=1 size=1 stride=1 pad=0", "activation"),
    "connected": _kind("A fully connected layer.", "output=1 batch_normalize=0", "activation"),
    "maxpool": _kind(
        "The largest value of each window. `padding` is the total of both sides, by default `size` - 1.",
        f"{_POOL} maxpool_depth=0 out_channels=1 antialiasing=0",
        "maxpool_zero_nonmax",
    ),
    "local_avgpool": _kind("The mean of each window, padded like [maxpool].", _POOL),
    "avgpool": _kind("The mean of each whole channel."),
    "upsample": _kind("Multiplies height and width by `stride`; a negative one divides.", "stride=2", "scale"),
    "reorg": _kind("Moves squares of `stride` cells into the channels, or back.", "stride=1 reverse=0"),
    "crop": _kind("Cuts the image.", "crop_height=1 crop_width=1", "angle exposure flip noadjust saturation shift"),
    "route": _kind(
        "Joins the channels of `layers`, and keeps one of `groups` parts.",
        "groups=1 group_id=0",
        "layers stream wait_stream",
    ),
    "shortcut": _kind(
        "Adds `from` to the layer before. Their channels may differ.",
        others="from activation weights_type weights_normalization",
    ),
    "sam": _kind("Multiplies `from` by the layer before, element by element.", others="from activation"),
    "scale_channels": _kind("Multiplies `from` by a factor a channel, or a cell.", "scale_wh=0", "from activation"),
    "implicit": _kind("A learned vector. It reads no layer.", "filters=128 atoms=1", "mean std"),
    "batchnorm": _kind("Normalises each channel over the batch."),
    "activation": _kind("An activation by itself.", others="activation"),
    "dropout": _kind("Drops values in training.", others="probability dropblock dropblock_size_abs dropblock_size_rel"),
    "normalization": _kind("Local response normalisation.", others="alpha beta kappa size"),
    "empty": _kind("Hands its input on."),
    "yolo": _kind(
        "A detection head. It needs `classes` + 5 channels for each entry of `mask`.",
        "classes=20 num=1",
        f"{_YOLO} {_TRACKING} focal_loss new_coords show_details",
    ),
    "Gaussian_yolo": _kind(
        "A head with uncertainties. It needs `classes` + 9 channels for each entry of `mask`.",
        "classes=20 num=1",
        f"{_YOLO} uc_normalizer yolo_point",
    ),
    "region": _kind(
        "YOLOv2's head. It needs `num` * (`classes` + `coords` + 1) channels.",
        "classes=20 coords=4 num=1",
        f"{_BOXES} absolute anchors bias_match classfix focal_loss log map mask_scale thresh tree",
    ),
    "detection": _kind("YOLOv1's head, on a grid.", "classes=1 coords=1 num=1 side=7", f"{_BOXES} forced reorg"),
    "softmax": _kind("Probabilities, as a vector.", "groups=1", "noloss spatial temperature tree"),
    "cost": _kind("A loss.", others="ratio scale type"),
    "contrastive": _kind(
        "A loss for embeddings.", "yolo_layer", "classes cls_normalizer contrastive_neg_max max_delta temperature"
    ),
    "rnn": _kind("A recurrent layer.", "output=1", "activation batch_normalize hidden logistic shortcut"),
    "gru": _kind("A gated recurrent layer.", "output=1", "batch_normalize"),
    "lstm": _kind("A long short-term memory.", "output=1", "batch_normalize"),
    "crnn": _kind("A recurrent convolution.", _STEPPED, f"{_CELL} hidden"),
    "conv_lstm": _kind(
        "A convolutional LSTM.",
        _STEPPED,
        f"{_CELL} bottleneck lstm_activation peephole state_constrain time_normalizer",
    ),
    "history": _kind("Joins the channels of the last frames.", "history_size=4"),
}
KINDS["reorg3d"] = KINDS["reorg"]
ALIASES = {
    **{"network": "net", "conv": "convolutional", "conn": "connected", "max": "maxpool", "avg": "avgpool"},
    **{"local_avg": "local_avgpool", "soft": "softmax", "lrn": "normalization", "silence": "empty"},
}
KINDS |= {alias: KINDS[name] for alias, name in ALIASES.items()}
EVERY_KEY = frozenset(key for kind in KINDS.values() for key in kind.keys)

RESULTS = ("yolo", "Gaussian_yolo", "region", "detection", "softmax", "soft", "cost", "contrastive", "empty", "silence")
CHOICES = {
    "activation": """elu gelu hard_mish hardtan leaky lhtan linear loggy logistic mish normalize_channels
        normalize_channels_softmax normalize_channels_softmax_maxval plse ramp relie relu relu6 revleaky selu stair
        swish tanh""".split(),  # noqa: SIM905
    "weights_type": ["none", "per_feature", "per_layer", "per_channel"],
}
