"""The fields of a recipe. Nothing marks a file as tflchef's or circlechef's, so one table holds both."""

from __future__ import annotations

from shapelens.syntax.proto.schema import Schema

# Each options message, with the fields of an operation that have it as their type, less their "_options".
_OPTIONS = {
    "ActivationOptions": "add sub mul div l2norm",
    "ArgOptions": "argmax argmin",
    "AxisOptions": "gather",
    "BatchMatMulOptions": "batch_matmul",
    "BCQFullyConnectedOptions": "bcq_fully_connected",
    "BCQGatherOptions": "bcq_gather",
    "BidirectionalLSTMOptions": "bidirectional_sequence_lstm",
    "BlockOptions": "depth_to_space space_to_depth",
    "CastOptions": "cast",
    "ConcatenationOptions": "concatenation",
    "Conv2DOptions": "conv2d",
    "CumSumOptions": "cumsum",
    "DepthwiseConv2DOptions": "depthwiseconv2d",
    "FakeQuantOptions": "fakequant",
    "FullyConnectedOptions": "fullyconnected",
    "GeluOptions": "gelu",
    "GRUOptions": "gru",
    "IfOptions": "if",
    "InstanceNormOptions": "instance_norm",
    "LeakyReluOptions": "leaky_relu",
    "LocalResponseOptions": "local_response_normalization",
    "LSTMOptions": "unidirectional_sequence_lstm",
    "MatMulOptions": "matmul",
    "MaxPoolWithArgmaxOptions": "max_pool_with_argmax",
    "MirrorPadOptions": "mirrorpad",
    "OneHotOptions": "onehot",
    "PackOptions": "pack",
    "Pool2DOptions": "averagepool2d maxpool2d l2pool2d",
    "ReducerOptions": "mean sum all reduce_any reduce_max reduce_min reduce_prod",
    "ReshapeOptions": "reshape",
    "ResizeBilinearOptions": "resize_bilinear",
    "ResizeNearestOptions": "resize_nearest_neighbor",
    "ReverseSequenceOptions": "reverse_sequence",
    "RmsNormOptions": "rms_norm",
    "RoPEOptions": "rope",
    "ShapeOptions": "shape",
    "SoftmaxOptions": "softmax",
    "SparseToDenseOptions": "sparse_to_dense",
    "SplitOptions": "split split_v",
    "SqueezeOptions": "squeeze",
    "StridedSliceOptions": "strided_slice",
    "SVDFOptions": "svdf",
    "TransposeConvOptions": "transpose_conv",
    "UniqueOptions": "unique",
    "UnpackOptions": "unpack",
    "WhileOptions": "while",
    "EmptyOptions": """abs add_n batch_to_space cos densify dequantize equal exp expand_dims fill floordiv floormod
        gather_nd greater greaterequal less lessequal log_softmax logical_and logical_not logical_or matrix_diag
        matrix_set_diag maximum minimum neg non_max_suppression_v4 non_max_suppression_v5 notequal pad padv2 pow range
        rank reversev2 scatter_nd segment_sum select slice space_to_batch_nd squared_difference tile topk_v2 transpose
        where zeros_like""",
}
_OPTIONS_FIELDS = "\n".join(f"  {name}_options: {kind}" for kind, names in _OPTIONS.items() for name in names.split())

_GRAPH = """\
  operand: Operand[]  # Declares a tensor, wherever it stands in its graph.
  operation: Operation[]  # Runs one operator.
  input: string[]  # An operand that the caller supplies.
  output: string[]  # An operand that the graph returns.
  name: string  # The graph's name."""
_ACTIVATION = "  activation: Activation = NONE  # A function applied to the result."
_WINDOW = """\
  padding: Padding = VALID  # SAME pads so that the output is ceil(input / stride). VALID does not pad.
  stride_w: int32 = 1  # The step along the width.
  stride_h: int32 = 1  # The step along the height."""
_DILATION = """\
  dilation_w_factor: int32 = 1  # The distance between the kernel's columns.
  dilation_h_factor: int32 = 1  # The distance between the kernel's rows."""
_FILTER = """\
  filter_width: int32 = 1  # The window's width.
  filter_height: int32 = 1  # The window's height."""
_LSTM = f"""\
{_ACTIVATION}
  cell_clip: float = 0
  proj_clip: float = 0
  asymmetric_quantize_inputs: bool = false"""

# The types after MXINT8 are those that a dump of a binary model needs.
SCHEMA = Schema(f"""
message Recipe
{_GRAPH}
  version: uint32 = 1  # The version of the recipe format.
  graph: Graph[]  # A subgraph. They are numbered from 1 in the order written; the top level is 0.
  signature_def: SignatureDef[]  # Public names for a graph's inputs and outputs.
  ext_offset: bool = false  # Store the weights after the flatbuffer.
message Graph
{_GRAPH}
message Operand
  name: string  # What operations call this tensor.
  type: TensorType  # The element type.
  shape: Shape  # The dims. Empty braces are a scalar; without the field, no shape is stated.
  shape_signature: ShapeSignature  # The dims again, with -1 for each that is open.
  filler: Filler  # Makes the operand a constant.
  quant: Quantization  # How stored integers map to real numbers.
  mx_quant: AxisOptions
  sparsity: Sparsity
  is_variable: bool = false  # State that lasts from one run to the next.
  make_sparse: bool = false  # Store the filler's values in sparse form.
message Shape
  dim: uint32[]  # The size of one axis.
message ShapeSignature
  dim: int32[]  # The size of one axis, or -1 if it is open.
message Filler
  tag: string  # "explicit" lists the elements, "constant" repeats one, and "gaussian" takes a mean and a deviation.
  arg: string[]  # A number, in quotes.
message Quantization
  min: float[]
  max: float[]
  scale: float[]
  zero_point: int64[]
  quantized_dimension: int32 = 0  # The axis that has a scale for each index.
message Sparsity
  traversal_order: Indices
  block_map: Indices
  dim_metadata: DimMetadata[]
message Indices
  dim: int32[]
message DimMetadata
  format: DimensionType
  dense_size: int32
  array_segments: IndexVector
  array_indices: IndexVector
message IndexVector
  dim: int32[]
  type: IndexType
message SignatureDef
  inputs: TensorMap[]
  outputs: TensorMap[]
  signature_key: string
  subgraph_index: uint32 = 0
message TensorMap
  name: string  # The public name.
  tensor: string  # The operand that it stands for.
  tensor_index: uint32
message Operation
  type: string  # The operator, or "Custom".
  input: string[]  # An operand to read. "" leaves an optional input out and keeps its position.
  output: string[]  # An operand to write.
  version: int32 = 1  # The operator's version. It never changes a shape.
  custom_code: string  # The operator's name, where the type is "Custom".
{_OPTIONS_FIELDS}

message EmptyOptions
message ActivationOptions
{_ACTIVATION}
message ArgOptions
  output_type: TensorType = INT64
message AxisOptions
  axis: int32 = 0
message BatchMatMulOptions
  adj_x: bool = false  # Transpose the left matrices (tflchef).
  adj_y: bool = false  # Transpose the right matrices (tflchef).
  adjoint_lhs: bool = false  # Transpose the left matrices (circlechef).
  adjoint_rhs: bool = false  # Transpose the right matrices (circlechef).
message BCQFullyConnectedOptions
  weights_hidden_size: int32 = 0
{_ACTIVATION}
message BCQGatherOptions
  input_hidden_size: int32 = 0
  axis: int32 = 0
message BidirectionalLSTMOptions
{_LSTM}
  merge_outputs: bool = false  # Join both directions in one output.
  time_major: bool = true  # Time is the first axis, and batch the second.
message BlockOptions
  block_size: int32 = 0  # The side of a block of pixels.
message CastOptions
  in_data_type: TensorType = FLOAT32
  out_data_type: TensorType = FLOAT32
message ConcatenationOptions
  axis: int32 = 0  # The axis to join along.
{_ACTIVATION}
message Conv2DOptions
{_WINDOW}
{_ACTIVATION}
{_DILATION}
message CumSumOptions
  exclusive: bool = false
  reverse: bool = false
message DepthwiseConv2DOptions
{_WINDOW}
  depth_multiplier: int32 = 1  # Output channels for each input channel. The filter's shape overrules it.
{_ACTIVATION}
{_DILATION}
message FakeQuantOptions
  min: float = 0
  max: float = 0
  num_bits: int32 = 0
  narrow_range: bool = false
message FullyConnectedOptions
{_ACTIVATION}
  keep_num_dims: bool = false  # Keep the input's leading axes, and do not flatten them into one.
message GeluOptions
  approximate: bool = false
message GRUOptions
{_ACTIVATION}
  return_sequences: bool = false  # Give the state after every step, and not just the last.
  time_major: bool = false
message IfOptions
  then_subgraph_index: int32 = 0  # The graph to run on true, counted from 1.
  else_subgraph_index: int32 = 0  # The graph to run on false, counted from 1.
message InstanceNormOptions
  epsilon: float = 1e-05
{_ACTIVATION}
message LeakyReluOptions
  alpha: float = 0.2
message LocalResponseOptions
  radius: int32 = 5
  bias: float = 1
  alpha: float = 1
  beta: float = 0.5
message LSTMOptions
{_LSTM}
  time_major: bool = false  # Time is the first axis, and batch the second.
message MatMulOptions
  transpose_a: bool = false
  transpose_b: bool = false
message MaxPoolWithArgmaxOptions
{_WINDOW}
{_FILTER}
  output_type: TensorType = INT64
  include_batch_in_index: bool = false
message MirrorPadOptions
  mode: MirrorPadMode = REFLECT
message OneHotOptions
  axis: int32 = -1  # Where the new axis goes.
message PackOptions
  values_count: int32 = 0  # The number of inputs.
  axis: int32 = 0  # Where the new axis goes.
message Pool2DOptions
{_WINDOW}
{_FILTER}
{_ACTIVATION}
message ReducerOptions
  keep_dims: bool = false  # Leave each reduced axis in place with size 1.
message ReshapeOptions
  new_shape: int32[]  # A dim of the result, or -1 for what is left. A second input of rank 1 overrules it.
message ResizeBilinearOptions
  align_corners: bool = false
  half_pixel_centers: bool = false
message ResizeNearestOptions
  align_corners: bool = false
message ReverseSequenceOptions
  seq_dim: int32 = 0
  batch_dim: int32 = 0
message RmsNormOptions
  epsilon: float = 1e-06
message RoPEOptions
  mode: int32 = 0
message ShapeOptions
  out_type: TensorType = INT32
message SoftmaxOptions
  beta: float = 0
message SparseToDenseOptions
  validate_indices: bool = true
message SplitOptions
  num_splits: int32 = 0  # The number of outputs.
message SqueezeOptions
  squeeze_dim: int32[]  # An axis of size 1 to drop. With none, all such axes go.
message StridedSliceOptions
  begin_mask: int32 = 0  # A bit for each position whose begin is open.
  end_mask: int32 = 0  # A bit for each position whose end is open.
  ellipsis_mask: int32 = 0  # A bit for the position that stands for all other axes.
  new_axis_mask: int32 = 0  # A bit for each position that inserts an axis.
  shrink_axis_mask: int32 = 0  # A bit for each position that picks one index and drops its axis.
message SVDFOptions
  rank: int32 = 0  # Filters for each unit.
{_ACTIVATION}
  asymmetric_quantize_inputs: bool = false
message TransposeConvOptions
{_WINDOW}
{_ACTIVATION}
message UniqueOptions
  idx_out_type: TensorType = INT32
message UnpackOptions
  num: int32 = 0  # The number of outputs.
  axis: int32 = 0  # The axis to take apart.
message WhileOptions
  cond_subgraph_index: int32 = 0  # The graph that says whether to go on, counted from 1.
  body_subgraph_index: int32 = 0  # The graph of one turn, counted from 1.

enum TensorType
  FLOAT32=0 FLOAT16=1 INT32=2 UINT8=3 INT64=4 STRING=5 BOOL=6 INT16=7 INT8=9 INT4=17 UINT4=-1 MXFP4=-6 MXINT8=-7
  COMPLEX64=8 FLOAT64=10 COMPLEX128=11 UINT64=12 RESOURCE=13 VARIANT=14 UINT32=15 UINT16=16 BFLOAT16=18
  INT2=19 FLOAT8_E4M3FN=21 FLOAT8_E5M2=22 GGML_Q4_0=-2 GGML_Q4_1=-3 GGML_Q8_0=-4 GGML_Q8_1=-5
enum Padding SAME=0 VALID=1
enum Activation NONE=0 RELU=1 RELU_N1_TO_1=2 RELU6=3 TANH=4 SIGN_BIT=5
enum MirrorPadMode REFLECT=0 SYMMETRIC=1
enum DimensionType DENSE=0 SPARSE_CSR=1
enum IndexType SparseIdxVecType_NONE=0 INT32VEC=1 UINT16VEC=2 UINT8VEC=3
""")
