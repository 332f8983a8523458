"""The fields of a Caffe net, with those that well-known forks add."""

from __future__ import annotations

from shapelens.dialects.caffe.parameters import BLOCKS, TABLE
from shapelens.syntax.proto.schema import Schema

_NET = """
message NetParameter
  name: string  # The net's name.
  input: string[]  # An input blob, in the old spelling. Its shape is in input_shape or input_dim.
  input_shape: BlobShape[]  # The shape of one `input`, in the same order.
  input_dim: int32[]  # Four for each `input`: batch, channels, height, width.
  force_backward: bool = false  # Computes gradients even where no weight needs them.
  state: NetState  # The level and stages that decide which layers run.
  debug_info: bool = false
  layer: LayerParameter[]  # One layer. Layers run in file order.
  layers: V1LayerParameter[]  # One layer, in the old spelling.
  engine: string
  compile_net_state: any
  mem_param: any
  multinode: any
  bn_stats_batch_size: uint32
  default_forward_type: Precision
  default_backward_type: Precision
  default_forward_math: Precision
  default_backward_math: Precision
  global_grad_scale: float
  global_grad_scale_adaptive: bool
  eltwise_mem_sharing: bool
  reduce_buckets: int32
enum Precision DOUBLE=0 FLOAT=1 FLOAT16=2 INT=3 UINT=4 BOOL=5
message NetState
  phase: Phase = TEST
  level: int32 = 0
  stage: string[]
message NetStateRule
  phase: Phase  # Holds in this phase only.
  min_level: int32
  max_level: int32
  stage: string[]  # Holds only if the net has all of these stages.
  not_stage: string[]  # Holds only if the net has none of these stages.
enum Phase TRAIN=0 TEST=1
message BlobShape
  dim: int64[]  # The size of one axis.
message BlobProto
  shape: BlobShape
  data: float[]
  diff: float[]
  double_data: double[]
  double_diff: double[]
  num: int32
  channels: int32
  height: int32
  width: int32
message ParamSpec
  name: string  # Layers that give a weight the same name share it.
  share_mode: DimCheckMode = STRICT  # Whether shared weights need equal shapes, or just equal counts.
  lr_mult: float = 1  # Scales this weight's learning rate; 0 freezes it.
  decay_mult: float = 1  # Scales this weight's decay.
enum DimCheckMode STRICT=0 PERMISSIVE=1
"""

_EVERY_LAYER = """
  name: string  # The layer's name. Trained weights are matched by it.
  bottom: string[]  # A blob to read: the latest one of this name.
  top: string[]  # A blob to write. With the name of the bottom at the same position, the layer works in place.
  include: NetStateRule[]  # Keeps the layer only if one of these rules holds.
  exclude: NetStateRule[]  # Drops the layer if one of these rules holds.
  loss_weight: float[]  # How much each top adds to the objective.
  blobs: BlobProto[]
"""

_LAYER = """
  type: string  # What the layer computes. Case matters.
  param: ParamSpec[]  # Training settings for each weight blob, in order.
  phase: Phase  # Does not filter the layer; `include` does.
  propagate_down: bool[]  # Whether gradients flow to each bottom.
  engine: string
  source_class: string
  forward_type: Precision
  backward_type: Precision
  forward_math: Precision
  backward_math: Precision
"""

_V1_LAYER = """
  type: LayerType  # What the layer computes, without quotes.
  param: string[]  # A name to share each weight blob by.
  blob_share_mode: DimCheckMode[]
  blobs_lr: float[]  # Scales each weight blob's learning rate.
  weight_decay: float[]  # Scales each weight blob's decay.
  layer: V0LayerParameter  # The oldest spelling of a layer's settings.
"""

_OLD = """
enum LayerType
  NONE=0 ACCURACY=1 BNLL=2 CONCAT=3 CONVOLUTION=4 DATA=5 DROPOUT=6 EUCLIDEAN_LOSS=7 FLATTEN=8 HDF5_DATA=9
  HDF5_OUTPUT=10 IM2COL=11 IMAGE_DATA=12 INFOGAIN_LOSS=13 INNER_PRODUCT=14 LRN=15 MULTINOMIAL_LOGISTIC_LOSS=16
  POOLING=17 RELU=18 SIGMOID=19 SOFTMAX=20 SOFTMAX_LOSS=21 SPLIT=22 TANH=23 WINDOW_DATA=24 ELTWISE=25 POWER=26
  SIGMOID_CROSS_ENTROPY_LOSS=27 HINGE_LOSS=28 MEMORY_DATA=29 ARGMAX=30 THRESHOLD=31 DUMMY_DATA=32 SLICE=33 MVN=34
  ABSVAL=35 SILENCE=36 CONTRASTIVE_LOSS=37 EXP=38 DECONVOLUTION=39
message V0LayerParameter
  name: string
  type: string
  num_output: uint32
  biasterm: bool = true
  weight_filler: FillerParameter
  bias_filler: FillerParameter
  pad: uint32 = 0
  kernelsize: uint32
  group: uint32 = 1
  stride: uint32 = 1
  pool: PoolMethod = MAX
  dropout_ratio: float = 0.5
  local_size: uint32 = 5
  alpha: float = 1
  beta: float = 0.75
  k: float = 1
  source: string
  scale: float = 1
  meanfile: string
  batchsize: uint32
  cropsize: uint32 = 0
  mirror: bool = false
  blobs: BlobProto[]
  blobs_lr: float[]
  weight_decay: float[]
  rand_skip: uint32
  det_fg_threshold: float
  det_bg_threshold: float
  det_fg_fraction: float
  det_context_pad: uint32
  det_crop_mode: string
  new_num: int32
  new_channels: int32
  new_height: int32
  new_width: int32
  shuffle_images: bool
  concat_dim: uint32 = 1
  hdf5_output_param: HDF5OutputParameter
"""

# Blocks of forks that no rule reads.
_UNCHECKED = """
annotated_data bn box_annotator_ohem center_loss crop_center detection_evaluate margin_inner_product normalize
proposal quantization region_loss relu6 reverse smooth_l1_loss yolo_detection_output yolov3 yolov3_detection_output
"""


def _schema() -> Schema:
    blocks = "".join(f"  {field}: {message}\n" for field, message in BLOCKS.items())
    blocks += "".join(f"  {name}_param: any\n" for name in _UNCHECKED.split())
    layers = f"message LayerParameter{_EVERY_LAYER}{_LAYER}{blocks}"
    old_layers = f"message V1LayerParameter{_EVERY_LAYER}{_V1_LAYER}{blocks}"
    return Schema(_NET + layers + old_layers + _OLD + TABLE)


SCHEMA = _schema()
NET = SCHEMA.message("NetParameter")
LAYER = SCHEMA.message("LayerParameter")
