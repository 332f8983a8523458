"""The `*_param` blocks of a layer."""

from __future__ import annotations

_FILLERS = """\
  weight_filler: FillerParameter  # How the weights start.
  bias_filler: FillerParameter  # How the biases start."""

_BIAS = "  bias_term: bool = true  # Whether a bias is learned."

_SOURCE = """\
  source: string  # Where the data is read from.
  scale: float = 1
  mean_file: string
  crop_size: uint32 = 0  # The old place of transform_param's crop_size.
  mirror: bool = false"""

_EXPONENT = """\
  base: float = -1  # Above 0, or -1 for e.
  scale: float = 1
  shift: float = 0"""

_SPAN = """\
  axis: int32 = 1  # The first axis of the first bottom that the other operand lines up with.
  num_axes: int32 = 1  # How many axes a learned operand covers; -1 for all that follow.
  filler: FillerParameter"""

_ROI = """\
  pooled_h: uint32 = 0  # The height of each region's output.
  pooled_w: uint32 = 0  # The width of each region's output.
  spatial_scale: float = 1  # Turns image coordinates into those of the feature map."""

_BOXES = """\
  num_classes: uint32  # The number of classes, with the background.
  share_location: bool = true  # Whether all classes use one set of boxes."""

_SIDES = """\
  pad_t: int32 = 0  # Synopsys's fork: padding above, in place of pad.
  pad_b: int32 = 0  # Synopsys's fork: padding below, in place of pad.
  pad_l: int32 = 0  # Synopsys's fork: padding on the left, in place of pad.
  pad_r: int32 = 0  # Synopsys's fork: padding on the right, in place of pad.
  pad_type: PadType = EXPLICIT  # Synopsys's fork: 1 pads as TensorFlow's SAME does."""

_QUANTISED = """\
  input_scale: double[]
  output_scale: double
  input_zero_point: int32[]
  output_zero_point: int32
  saturate: Saturation
  quantize_method: Quantiser"""

_CLIP_WINDOW = """\
  kernel_size: uint32  # The window's height and width.
  kernel_depth: uint32  # The window's length in frames.
  stride: uint32 = 1  # The window's step down and across.
  temporal_stride: uint32 = 1  # The window's step in frames.
  pad: uint32 = 0  # Padding on each side of a frame."""

_FORMAT = '  data_format: string = "NHWC"  # The order of the axes: NHWC or NCHW.'

_RESIZE = f"""\
  output_height: int32  # Wins over scale_height.
  output_width: int32  # Wins over scale_width.
  scale_height: float = 1  # Multiplies the height, rounding down.
  scale_width: float = 1  # Multiplies the width, rounding down.
{_FORMAT}
  align_corners: bool = false
  half_pixel_centers: bool = false"""

_STOCK = f"""
enum Engine DEFAULT=0 CAFFE=1 CUDNN=2 MKL2017=3 MKLDNN=4
enum PoolMethod MAX=0 AVE=1 STOCHASTIC=2 AVE_EXC_PAD=3 AVE_TF=3
enum PadType EXPLICIT=0 SAME=1
enum Saturation None=0 Signed=1 Unsigned=2 Signed_8bit=3 Unsigned_8bit=4
enum Quantiser tflite=0 ONNX=1 Caffe2=2
enum RoundMode CEIL=0 FLOOR=1
enum VarianceNorm FAN_IN=0 FAN_OUT=1 AVERAGE=2
enum Normalization FULL=0 VALID=1 BATCH_SIZE=2 NONE=3 PRE_FIXED=4
enum Backend LEVELDB=0 LMDB=1
enum EltwiseOp PROD=0 SUM=1 MAX=2 DIV=3 MIN=4
enum Norm L1=1 L2=2
enum NormRegion ACROSS_CHANNELS=0 WITHIN_CHANNEL=1
enum ReductionOp SUM=1 ASUM=2 SUMSQ=3 MEAN=4
message FillerParameter
  type: string = "constant"  # constant, gaussian, uniform, xavier, msra, positive_unitball or bilinear.
  value: float = 0
  min: float = 0
  max: float = 1
  mean: float = 0
  std: float = 1
  sparse: int32 = -1
  variance_norm: VarianceNorm = FAN_IN
message TransformationParameter
  scale: float = 1  # Multiplies each value, after the mean is taken off.
  mirror: bool = false  # Flips images at random.
  crop_size: uint32 = 0  # The side of the square cut from each image; 0 keeps it whole.
  mean_file: string
  mean_value: float[]  # One for all channels, or one for each.
  force_color: bool = false
  force_gray: bool = false
  crop_h: uint32
  crop_w: uint32
  resize_param: ResizeParameter[]
  random_resize_param: any
  random_aspect_ratio_param: any
  noise_param: any
  distort_param: any
  expand_param: any
  emit_constraint: any
  fix_crop: bool
  more_fix_crop: bool
  multi_scale: bool
  scale_ratios: float[]
  max_distort: int32
  is_flow: bool
  img_rand_resize_lower: uint32
  img_rand_resize_upper: uint32
  vertical_stretch_lower: float
  vertical_stretch_upper: float
  horizontal_stretch_lower: float
  horizontal_stretch_upper: float
message LossParameter
  ignore_label: int32  # A label that adds nothing to the loss.
  normalization: Normalization = VALID
  normalize: bool
  pre_fixed_normalizer: float
  weight_by_label_freqs: bool
  class_weighting: float[]
message AccuracyParameter
  top_k: uint32 = 1  # The label counts as found if it is among this many best scores.
  axis: int32 = 1  # The axis of the classes.
  ignore_label: int32
message ArgMaxParameter
  out_max_val: bool = false  # Gives the values too; with an axis, instead of the indices.
  top_k: uint32 = 1  # How many of the largest to keep.
  axis: int32  # Without it, each sample is searched whole.
message BatchNormParameter
  use_global_stats: bool  # Uses the stored mean and variance; by default, only in testing.
  moving_average_fraction: float = 0.999
  eps: float = 1e-5
  filler: FillerParameter
  scale_filler: FillerParameter
  bias_filler: FillerParameter
  scale_bias: bool
  use_weight_bias: bool
  bias_term: bool
  engine: Engine
  bn_stats_batch_size: uint32
  stats_batch_size: uint32
  add_eps_before_sqrt: bool
message BiasParameter
{_SPAN}
message ClipParameter
  min: float
  max: float
message ConcatParameter
  axis: int32 = 1  # The axis to join along. All others must agree.
  concat_dim: uint32 = 1  # The old name of axis.
  engine: Engine
message ContrastiveLossParameter
  margin: float = 1
  legacy_version: bool = false
message ConvolutionParameter
  num_output: uint32  # The number of output channels.
  kernel_size: uint32[]  # The window's size: one value, or one for each spatial axis.
  stride: uint32[]  # The window's step: one value, or one for each spatial axis. 1 if absent.
  pad: uint32[]  # Zeros on each side: one value, or one for each spatial axis. 0 if absent.
  dilation: uint32[]  # The distance between the window's taps. 1 if absent.
  kernel_h: uint32  # The window's height, in place of kernel_size.
  kernel_w: uint32  # The window's width, in place of kernel_size.
  stride_h: uint32  # The step down, in place of stride.
  stride_w: uint32  # The step across, in place of stride.
  pad_h: uint32 = 0  # Zeros above and below, in place of pad.
  pad_w: uint32 = 0  # Zeros left and right, in place of pad.
  group: uint32 = 1  # Splits input and output channels into this many separate convolutions.
{_BIAS}
{_FILLERS}
  axis: int32 = 1  # The axis of the channels. Those after it are spatial.
  engine: Engine = DEFAULT
  force_nd_im2col: bool = false
  relu: bool
  negative_slope: float
  conv_algorithm: string
{_SIDES}
{_QUANTISED}
  weight_scale: double
  weight_zero_point: int32
  per_channel_scale_weight: bool
  per_channel_scale_output: bool
message CropParameter
  axis: int32 = 2  # The first axis to crop.
  offset: uint32[]  # Where the crop starts: one value, or one for each cropped axis.
message DataParameter
{_SOURCE}
  batch_size: uint32  # Samples in a batch.
  backend: Backend = LEVELDB
  rand_skip: uint32 = 0
  force_encoded_color: bool = false
  prefetch: uint32 = 4
  shuffle: bool
  cache: bool
  threads: uint32
  parser_threads: uint32
message DropoutParameter
  dropout_ratio: float = 0.5  # The share of values zeroed in training.
  scale_train: bool
  sample_weights_test: bool
message DummyDataParameter
  shape: BlobShape[]  # One for all tops, or one for each.
  data_filler: FillerParameter[]
  num: uint32[]
  channels: uint32[]
  height: uint32[]
  width: uint32[]
message EltwiseParameter
  operation: EltwiseOp = SUM
  coeff: float[]  # A factor for each bottom of a sum.
  stable_prod_grad: bool = true
{_QUANTISED}
  engine: Engine
message ELUParameter
  alpha: float = 1
message EmbedParameter
  num_output: uint32  # The length of each vector.
  input_dim: uint32  # The number of distinct indices.
{_BIAS}
{_FILLERS}
message ExpParameter
{_EXPONENT}
message FlattenParameter
  axis: int32 = 1  # The first axis to merge.
  end_axis: int32 = -1  # The last axis to merge.
message HDF5DataParameter
  source: string  # A text file that lists the HDF5 files.
  batch_size: uint32  # Samples in a batch.
  shuffle: bool = false
message HDF5OutputParameter
  file_name: string
message HingeLossParameter
  norm: Norm = L1
message ImageDataParameter
{_SOURCE}
  batch_size: uint32 = 1  # Samples in a batch.
  new_height: uint32 = 0  # Resizes each image to this height.
  new_width: uint32 = 0  # Resizes each image to this width.
  is_color: bool = true  # Three channels, or else one.
  shuffle: bool = false
  rand_skip: uint32 = 0
  root_folder: string
  new_dim: uint32
  bicubic: bool
message InfogainLossParameter
  source: string
  axis: int32 = 1  # The axis of the classes.
message InnerProductParameter
  num_output: uint32  # The number of output features.
{_BIAS}
{_FILLERS}
  axis: int32 = 1  # This axis and all after it are flattened into the input features.
  transpose: bool = false  # Stores the weights as [inputs, outputs].
message InputParameter
  shape: BlobShape[]  # One for all tops, or one for each.
message LogParameter
{_EXPONENT}
message LRNParameter
  local_size: uint32 = 5  # How many neighbours are summed. It must be odd.
  alpha: float = 1
  beta: float = 0.75
  norm_region: NormRegion = ACROSS_CHANNELS
  k: float = 1
  engine: Engine = DEFAULT
message MemoryDataParameter
  batch_size: uint32
  channels: uint32
  height: uint32
  width: uint32
  source: string
  share_in_parallel: bool
message MVNParameter
  normalize_variance: bool = true
  across_channels: bool = false
  eps: float = 1e-9
message ParameterParameter
  shape: BlobShape
message PoolingParameter
  pool: PoolMethod = MAX  # What is kept of each window.
  kernel_size: uint32  # The window's height and width.
  stride: uint32 = 1  # The window's step.
  pad: uint32 = 0  # Padding on each side. It must be smaller than the kernel.
  kernel_h: uint32  # The window's height, in place of kernel_size.
  kernel_w: uint32  # The window's width, in place of kernel_size.
  stride_h: uint32  # The step down, in place of stride.
  stride_w: uint32  # The step across, in place of stride.
  pad_h: uint32 = 0  # Padding above and below, in place of pad.
  pad_w: uint32 = 0  # Padding left and right, in place of pad.
  global_pooling: bool = false  # Makes the window as large as the input.
  round_mode: RoundMode = CEIL  # Whether a last, partial window counts. Convolution always rounds down.
  ceil_mode: bool = true  # Some forks' name for round_mode: false rounds down.
{_SIDES}
{_QUANTISED}
  engine: Engine = DEFAULT
message PowerParameter
  power: float = 1
  scale: float = 1
  shift: float = 0
message PReLUParameter
  filler: FillerParameter
  channel_shared: bool = false  # Learns one slope for all channels.
message PythonParameter
  module: string  # The module to import.
  layer: string  # The class in that module.
  param_str: string  # Text that the class can read.
  share_in_parallel: bool = false
message RecurrentParameter
  num_output: uint32 = 0  # The size of the hidden state.
{_FILLERS}
  debug_info: bool = false
  expose_hidden: bool = false  # Takes the first states as bottoms and gives the last as tops.
message ReductionParameter
  operation: ReductionOp = SUM
  axis: int32 = 0  # This axis and all after it are reduced away.
  coeff: float = 1
message ReLUParameter
  negative_slope: float = 0  # The factor for values below 0.
  relu6: bool
  engine: Engine = DEFAULT
message ReshapeParameter
  shape: BlobShape  # The new dims. A 0 copies the bottom's dim, and one -1 takes what is left.
  axis: int32 = 0  # The first axis to replace; -1 appends.
  num_axes: int32 = -1  # How many axes to replace; -1 for all that follow.
  pixelshuffler: int32 = 1  # Synopsys's fork: moves channels into blocks of pixels with this side, in place of shape.
message ScaleParameter
{_SPAN}
  bias_term: bool = false  # Whether a bias is learned too.
  bias_filler: FillerParameter
message SigmoidParameter
  engine: Engine = DEFAULT
message SliceParameter
  axis: int32 = 1  # The axis to cut.
  slice_point: uint32[]  # Where each top but the first starts. Without any, the parts are equal.
  slice_dim: uint32 = 1  # The old name of axis.
message SoftmaxParameter
  axis: int32 = 1  # The axis of the classes.
  engine: Engine = DEFAULT
message SPPParameter
  pyramid_height: uint32  # The number of levels; level i has 2^i by 2^i bins.
  pool: PoolMethod = MAX
  engine: Engine = DEFAULT
message SwishParameter
  beta: float = 1
message TanHParameter
  engine: Engine = DEFAULT
message ThresholdParameter
  threshold: float = 0
message TileParameter
  axis: int32 = 1  # The axis to repeat.
  tiles: int32  # The number of copies.
message WindowDataParameter
{_SOURCE}
  batch_size: uint32  # Samples in a batch.
  fg_threshold: float = 0.5
  bg_threshold: float = 0.5
  fg_fraction: float = 0.25
  context_pad: uint32 = 0
  crop_mode: string = "warp"
  cache_images: bool = false
  root_folder: string
"""

# Copies of a fork differ, so a block that cannot change a shape takes fields that are not listed.
_FORKS = f"""
enum ResizePadding CONSTANT=1 MIRRORED=2 REPEAT_NEAREST=3
enum Interpolation LINEAR=1 AREA=2 NEAREST=3 CUBIC=4 LANCZOS4=5
enum BoxCode CORNER=1 CENTER_SIZE=2 CORNER_SIZE=3
enum ResizeMode WARP=1 FIT_SMALL_SIZE=2 FIT_LARGE_SIZE_AND_PAD=3
message ResizeParameter
  prob: float
  height_scale: uint32
  width_scale: uint32
  pad_mode: ResizePadding
  pad_value: float[]
  interp_mode: Interpolation[]
  resize_mode: ResizeMode = WARP
  height: uint32 = 0
  width: uint32 = 0
message DetectionOutputParameter
{_BOXES}
  keep_top_k: int32 = -1  # The most boxes kept for an image.
  confidence_threshold: float
  nms_param: any
  background_label_id: int32
  code_type: BoxCode
  variance_encoded_in_target: bool
  save_output_param: any
  visualize: bool
  visualize_threshold: float
  save_file: string
  objectness_score: float
  no_permute: bool = false  # Synopsys's fork: the predictions come unflattened.
  nbottom: int32  # Synopsys's fork: the number of feature maps, when each has bottoms of its own.
message MultiBoxLossParameter lenient
{_BOXES}
message PriorBoxParameter
  min_size: float[]  # The side of each square prior, in pixels.
  max_size: float[]  # One for each min_size; each adds a larger square prior.
  aspect_ratio: float[]  # Shapes of priors, besides the square.
  flip: bool = true  # Adds the inverse of each aspect ratio.
  clip: bool = false
  variance: float[]
  img_size: uint32
  img_h: uint32
  img_w: uint32
  step: float
  step_h: float
  step_w: float
  offset: float = 0.5
  tf: bool
  yx_order: bool
message PermuteParameter
  order: uint32[]  # The bottom's axis for each axis of the top. Those not listed follow in order.
message NormalizeParameter lenient
  across_spatial: bool = true
  channel_shared: bool = true  # Learns one scale for all channels.
  scale_filler: FillerParameter
  eps: float = 1e-10
message ROIPoolingParameter
  pad_ratio: float
{_ROI}
message ROIAlignParameter
  sampling_ratio: int32
{_ROI}
message PSROIPoolingParameter
  output_dim: int32  # The number of output channels.
  group_size: int32  # The side of the grid of bins.
  spatial_scale: float
message InterpParameter
  height: int32 = 0  # The output's height.
  width: int32 = 0  # The output's width.
  zoom_factor: int32 = 1  # Gives size + (size - 1) * (zoom_factor - 1).
  shrink_factor: int32 = 1  # Gives (size - 1) // shrink_factor + 1.
  pad_beg: int32 = 0  # 0, or below it to crop the start.
  pad_end: int32 = 0  # 0, or below it to crop the end.
message UpsampleParameter
  scale: float = 2  # Multiplies the height and the width.
  scale_h: uint32
  scale_w: uint32
  pad_out_h: bool = false  # Takes one row off the output.
  pad_out_w: bool = false  # Takes one column off the output.
  upsample_h: uint32  # The output's height.
  upsample_w: uint32  # The output's width.
message VolumePoolingParameter
  pool: PoolMethod = MAX
  kernel_size: uint32[]
  stride: uint32[]
  pad: uint32[]
  global_pooling: bool = false
  round_mode: RoundMode = CEIL
  ceil_mode: bool = true
  engine: Engine = DEFAULT
message DenseImageDataParameter
  source: string  # A text file that lists each image and its labels.
  root_folder: string
  mean_file: string
  shuffle: bool = false
  mirror: bool = false
  rand_skip: uint32 = 0
  label_divide_factor: uint32 = 1  # ENet's fork shrinks the labels by it.
  batch_size: uint32  # Samples in a batch.
  new_height: uint32 = 0  # Resizes each image and its labels to this height.
  new_width: uint32 = 0  # Resizes each image and its labels to this width.
  crop_height: uint32 = 0
  crop_width: uint32 = 0
  is_color: bool = true  # Three channels, or else one.
message TransposeParameter
  dim: int32[]  # The bottom's axis for each axis of the top.
message ShuffleChannelParameter
  group: uint32 = 1  # The number of groups to interleave.
message ReorgParameter
  stride: uint32  # The side of the blocks that move into channels.
  reverse: bool = false  # Moves channels into blocks instead.
message Convolution3DParameter
  num_output: uint32  # The number of output channels.
{_CLIP_WINDOW}
  temporal_pad: uint32 = 0  # Frames of zeros at each end.
  group: uint32 = 1  # Has no effect.
  filter_group: uint32 = 1  # Computes the output channels in this many parts.
{_BIAS}
{_FILLERS}
message Pooling3DParameter
  pool: PoolMethod = MAX  # What is kept of each window.
{_CLIP_WINDOW}
message VideoDataParameter
{_SOURCE}
  batch_size: uint32 = 1  # Clips in a batch.
  new_length: uint32  # Frames in a clip.
  new_height: uint32 = 0  # Resizes each frame to this height.
  new_width: uint32 = 0  # Resizes each frame to this width.
  use_image: bool = false  # Reads folders of frames instead of video files.
  num_truth_channels: uint32 = 1  # Target values for each voxel.
  use_multiple_label: bool = false
  num_of_labels: uint32 = 1
  root_folder: string
  rand_skip: uint32
  shuffle: bool
  show_data: bool
  sampling_rate: uint32
  max_sampling_rate: uint32
  use_sampling_rate_jitter: bool
  use_temporal_jitter: bool
  use_label: bool
  use_byte_input: bool
  mean_value: float
  is_flow: bool
  truth_scale: float
  clip_min: float
  clip_max: float
  num_segments: uint32
  modality: Modality
  name_pattern: string
  length_first: bool
enum Modality RGB=0 FLOW=1
message MulParameter
  mul_shape: uint32[]  # The dims of the learned factor, when there is one bottom.
message PadParameter
  paddings: uint32[]  # Before and after each axis in turn.
  constant_values: float = 0
message MirrorPadParameter
  paddings: uint32[]  # Before and after each axis in turn.
  constant_values: float = 0
  mode: string
message SpaceToBatchNDParameter
  block_shape: uint32[]  # The block's size along each axis after the batch.
  paddings: uint32[]  # Before and after each of those axes in turn.
message BatchToSpaceNDParameter
  block_shape: uint32[]  # The block's size along each axis after the batch.
  crops: uint32[]  # Before and after each of those axes in turn.
message DepthToSpaceParameter
  block_size: int32  # The side of a block.
{_FORMAT}
message SpaceToDepthParameter
  block_size: int32  # The side of a block.
{_FORMAT}
message ResizeBilinearParameter
{_RESIZE}
  pytorch_half_pixel: bool = false
{_QUANTISED}
message ResizeNearestNeighborParameter
{_RESIZE}
  half_pixel_onnx: bool = false
message SqueezeParameter
  axis: int32[]  # The axes to drop; without any, all of size 1.
message UpsampleDarknetParameter
  stride: int32 = 1  # Multiplies the height and the width.
"""

TABLE = _STOCK + _FORKS

_NAMES = """
Loss Accuracy ArgMax Batch_Norm Bias Clip Concat Contrastive_Loss Convolution Crop Data Dropout Dummy_Data Eltwise ELU
Embed Exp Flatten HDF5_Data HDF5_Output Hinge_Loss Image_Data Infogain_Loss Inner_Product Input Log LRN Memory_Data MVN
Parameter Pooling Power PReLU Python Recurrent Reduction ReLU Reshape Scale Sigmoid Slice Softmax SPP Swish TanH
Threshold Tile Window_Data Detection_Output MultiBox_Loss Prior_Box Permute ROI_Pooling ROI_Align PSROI_Pooling Interp
Upsample Shuffle_Channel Reorg Dense_Image_Data Transpose Convolution3D Pooling3D Video_Data Mul Pad Mirror_Pad
Space_To_Batch_ND Batch_To_Space_ND Depth_To_Space Space_To_Depth Resize_Bilinear Resize_Nearest_Neighbor Squeeze
Upsample_Darknet
"""

# Each block's field and message: Batch_Norm stands for batch_norm_param and BatchNormParameter.
BLOCKS = {
    **{f"{name.lower()}_param": f"{name.replace('_', '')}Parameter" for name in _NAMES.split()},
    "transform_param": "TransformationParameter",
    "norm_param": "NormalizeParameter",
}
