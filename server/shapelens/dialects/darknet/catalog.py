"""The sections and keys of AlexeyAB/darknet (src/parser.c)."""

from typing import NamedTuple

_LAYER = "burnin_update clip dont_update dontload dontloadscales learning_rate onlyforward stopbackward train_only_bn"
_YOLO = """classes=20 num=1 anchors beta_nms cls_normalizer counters_per_class delta_normalizer ignore_thresh iou_loss
    iou_normalizer iou_thresh iou_thresh_kind jitter label_smooth_eps map mask max max_delta nms_kind obj_normalizer
    objectness_smooth random resize scale_x_y truth_thresh"""
_BOXES = "num=1 class_scale coord_scale jitter max noobject_scale object_scale random rescore resize softmax sqrt"
_CELL = "output=1 size=3 stride=1 pad=0 padding=0 activation batch_normalize dilation groups shortcut xnor"
_POOL = "size= stride=1 stride_x= stride_y= padding="
# names | what it does | keys. Those with `=` are the integers that rules read, with any fixed default.
_TABLE = f"""
net network | The image's size, and the settings for training. | width=0 height=0 channels=0 inputs=0 adam angle aspect
    adversarial_lr attention augment_speed B1 B2 badlabels_rejection_percentage batch blur burn_in contrastive cutmix
    contrastive_color contrastive_jit_flip decay dynamic_minibatch ema_alpha eps equidistant_point exposure flip gamma
    gaussian_noise hue label_smooth_eps learning_rate_min letter_box loss_scale max_batches max_chart_loss max_crop step
    min_crop mixup momentum mosaic mosaic_bound num_sigmas_reject_badlabels optimized_memory policy power resize_step
    saturation scale scales seq_scales sequential_subdivisions sgdr_cycle sgdr_mult show_receptive_field steps track
    subdivisions time_steps try_fix_nan unsupervised use_cuda_graph weights_reject_freq workspace_size_limit_MB;
convolutional conv | A convolution. `pad` is a flag for half the kernel, and `padding` an amount. | filters=1 size=1
    stride=1 pad=0 padding=0 groups=1 batch_normalize=0 stride_x= stride_y= antialiasing=0 cbn=0 share_index= activation
    angle assisted_excitation bin_output binary coordconv dilation dot flipped grad_centr reverse rotate stream stretch
    stretch_sway sway wait_stream xnor;
local | A convolution with other weights at each place. | filters=1 size=1 stride=1 pad=0 activation;
connected conn | A fully connected layer. | output=1 batch_normalize=0 activation;
maxpool max | The largest value of each window. `padding` is the total of both sides, by default `size` - 1. | {_POOL}
    maxpool_depth=0 out_channels=1 antialiasing=0 maxpool_zero_nonmax;
local_avgpool local_avg | The mean of each window, padded like [maxpool]. | {_POOL};
avgpool avg | The mean of each whole channel. | ;
upsample | Multiplies height and width by `stride`. A negative one divides. | stride=2 scale;
reorg reorg3d | Moves squares of `stride` cells into the channels, or back. | stride=1 reverse=0;
crop | Cuts the image. | crop_height=1 crop_width=1 angle exposure flip noadjust saturation shift;
route | Joins the channels of `layers`, or one of `groups` parts. | groups=1 group_id=0 layers stream wait_stream;
shortcut | Adds `from` to the layer before. Channels may differ. | from activation weights_type weights_normalization;
sam | Multiplies `from` by the layer before, element by element. | from activation;
scale_channels | Multiplies `from` by a factor for each channel, or each cell. | scale_wh=0 from activation;
implicit | A learned vector. It reads no layer. | filters=128 atoms=1 mean std;
batchnorm | Normalises each channel over the batch. | ;
activation | An activation by itself. | activation;
dropout | Drops values in training. | probability dropblock dropblock_size_abs dropblock_size_rel;
normalization lrn | Local response normalisation. | alpha beta kappa size;
empty silence | Hands its input on. | ;
yolo | A detection head. It needs `classes` + 5 channels for each entry of `mask`. | {_YOLO} focal_loss new_coords
    show_details dets_for_show dets_for_track embedding_layer sim_thresh track_ciou_norm track_history_size;
Gaussian_yolo | A head that needs `classes` + 9 channels for each entry of `mask`. | {_YOLO} uc_normalizer yolo_point;
region | YOLOv2's head. It needs `num` * (`classes` + `coords` + 1) channels. | classes=20 coords=4 {_BOXES} absolute
    anchors bias_match classfix focal_loss log map mask_scale thresh tree;
detection | YOLOv1's head, on a grid. | classes=1 coords=1 side=7 {_BOXES} forced reorg;
softmax soft | Probabilities, as a vector. | groups=1 noloss spatial temperature tree;
cost | A loss. | ratio scale type;
contrastive | A loss for embeddings. | yolo_layer= classes cls_normalizer contrastive_neg_max max_delta temperature;
rnn | A recurrent layer. | output=1 activation batch_normalize hidden logistic shortcut;
gru lstm | A gated recurrent layer. | output=1 batch_normalize;
crnn | A recurrent convolution. | {_CELL} hidden;
conv_lstm | A convolutional LSTM. | {_CELL} bottleneck lstm_activation peephole state_constrain time_normalizer;
history | Joins the channels of the last frames. | history_size=4"""
_ACTIVATIONS = """elu gelu hard_mish hardtan leaky lhtan linear loggy logistic mish normalize_channels plse ramp
    relie relu normalize_channels_softmax normalize_channels_softmax_maxval relu6 revleaky selu stair swish tanh"""


class Kind(NamedTuple):
    doc: str
    numbers: dict[str, int | None]
    keys: list[str]  # the likeliest first


KINDS: dict[str, Kind] = {}
for _names, _doc, _keys in (row.split("|") for row in _TABLE.split(";")):
    _words = [word.partition("=") for word in f"{_keys} {_LAYER}".split()]
    _numbers = {key: int(default) if default else None for key, equals, default in _words if equals}
    KINDS |= dict.fromkeys(_names.split(), Kind(_doc.strip(), _numbers, [word[0] for word in _words]))

EVERY_KEY = frozenset(key for kind in KINDS.values() for key in kind.keys)
CONVOLUTIONS = ("convolutional", "conv")
HEADS = ("yolo", "Gaussian_yolo", "region")
RESULTS = (*HEADS, "detection", "softmax", "soft", "cost", "contrastive", "empty", "silence")
CHOICES = {"activation": _ACTIVATIONS.split(), "weights_type": ["none", "per_feature", "per_layer", "per_channel"]}
FORKS_ACTIVATIONS = ("silu", "prelu", "frelu", "rrelu", "celu", "hswish", "hardswish", "hard_swish", "sigmoid")
