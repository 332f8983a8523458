"""The fields of TensorFlow's graph messages."""

from __future__ import annotations

from shapelens.dialects.tensorflow.dtypes import ENUM
from shapelens.syntax.proto.schema import Schema

SCHEMA = Schema(f"""
message SavedModel
  saved_model_schema_version: int64
  meta_graphs: MetaGraphDef[]  # One graph for each set of tags.
message MetaGraphDef
  meta_info_def: MetaInfoDef
  graph_def: GraphDef  # The nodes and functions.
  saver_def: SaverDef
  collection_def: map<string, CollectionDef>  # Named lists, such as the trainable variables.
  signature_def: map<string, SignatureDef>  # The entry points for serving.
  asset_file_def: AssetFileDef[]
  object_graph_def: any
message MetaInfoDef
  meta_graph_version: string
  stripped_op_list: OpList
  any_info: any
  tags: string[]  # What a loader asks for, such as "serve".
  tensorflow_version: string
  tensorflow_git_version: string
  stripped_default_attrs: bool
  function_aliases: map<string, string>
message OpList
  op: OpDef[]
message SaverDef
  filename_tensor_name: string
  save_tensor_name: string
  restore_op_name: string
  max_to_keep: int32
  sharded: bool
  keep_checkpoint_every_n_hours: float
  version: SaverDef.Version
enum SaverDef.Version open LEGACY=0 V1=1 V2=2
message CollectionDef
  node_list: NodeList @kind
  bytes_list: any @kind
  int64_list: any @kind
  float_list: any @kind
  any_list: any @kind
message NodeList
  value: string[]
message SignatureDef
  inputs: map<string, TensorInfo>
  outputs: map<string, TensorInfo>
  method_name: string
  defaults: map<string, TensorProto>
message TensorInfo
  name: string @encoding  # A tensor of the graph, as "node:0".
  coo_sparse: CooSparse @encoding
  composite_tensor: CompositeTensor @encoding
  dtype: DataType
  tensor_shape: TensorShapeProto
message CooSparse
  values_tensor_name: string
  indices_tensor_name: string
  dense_shape_tensor_name: string
message CompositeTensor
  type_spec: any
  components: TensorInfo[]
message AssetFileDef
  tensor_info: TensorInfo
  filename: string

message GraphDef
  node: NodeDef[]  # One operation. Nodes may come in any order.
  versions: VersionDef
  version: int32
  library: FunctionDefLibrary  # Functions that nodes call.
  debug_info: any
message VersionDef
  producer: int32  # From 22 on, a Placeholder's empty shape is a scalar; before, it is an unknown rank.
  min_consumer: int32
  bad_consumers: int32[]
message NodeDef
  name: string  # Unique in its graph. Other nodes name it as their input.
  op: string  # An operator, or a function of the library.
  input: string[]  # "node", "node:1" for a later output, or "^node" to wait for a node. Those with ^ come last.
  device: string  # Where it should run, such as "/device:GPU:0".
  attr: map<string, AttrValue>  # An attribute. Those whose key starts with _ are annotations.
  experimental_debug_info: any
  experimental_type: any
message AttrValue
  s: bytes @value  # A string.
  i: int64 @value  # An integer.
  f: float @value  # A number.
  b: bool @value  # true or false.
  type: DataType @value  # An element type, such as DT_FLOAT.
  shape: TensorShapeProto @value
  tensor: TensorProto @value
  list: ListValue @value  # Several values of one kind.
  func: NameAttrList @value  # A function of the library.
  placeholder: string @value  # In a function: the caller's attribute of this name.
message ListValue
  s: bytes[]
  i: int64[]
  f: float[]
  b: bool[]
  type: DataType[]
  shape: TensorShapeProto[]
  tensor: TensorProto[]
  func: NameAttrList[]
message NameAttrList
  name: string
  attr: map<string, AttrValue>
message TensorShapeProto
  dim: Dim[]  # One for each axis, outermost first.
  unknown_rank: bool  # Not even the number of axes is known.
message Dim
  size: int64  # -1 is unknown. Left out, it is 0.
  name: string
message TensorProto
  dtype: DataType
  tensor_shape: TensorShapeProto
  version_number: int32
  tensor_content: bytes  # The elements as little-endian bytes, in row-major order.
  half_val: int32[]
  float_val: float[]  # With too few, the last one repeats.
  double_val: double[]
  int_val: int32[]  # For integers of up to 32 bits. With too few, the last one repeats.
  string_val: bytes[]
  scomplex_val: float[]
  int64_val: int64[]
  bool_val: bool[]
  dcomplex_val: double[]
  resource_handle_val: any[]
  variant_val: any[]
  uint32_val: uint32[]
  uint64_val: uint64[]
  float8_val: bytes
enum DataType open {ENUM}

message FunctionDefLibrary
  function: FunctionDef[]
  gradient: GradientDef[]
  registered_gradients: any[]
message GradientDef
  function_name: string
  gradient_func: string
message FunctionDef
  signature: OpDef  # Its name, arguments and results.
  attr: map<string, AttrValue>
  arg_attr: map<uint32, ArgAttrs>
  resource_arg_unique_id: map<uint32, uint32>
  node_def: NodeDef[]  # Here an input is an argument's name, or "node:output_name:index".
  ret: map<string, string>  # The tensor behind each result.
  control_ret: map<string, string>
message ArgAttrs
  attr: map<string, AttrValue>
message OpDef
  name: string
  input_arg: ArgDef[]
  output_arg: ArgDef[]
  control_output: string[]
  attr: AttrDef[]
  deprecation: any
  summary: string
  description: string
  is_commutative: bool
  is_aggregate: bool
  is_stateful: bool
  allows_uninitialized_input: bool
  is_distributed_communication: bool
message ArgDef
  name: string
  description: string
  type: DataType
  type_attr: string
  number_attr: string
  type_list_attr: string
  handle_data: DtypeAndShape[]
  is_ref: bool
  experimental_full_type: any
message DtypeAndShape
  dtype: DataType
  shape: TensorShapeProto
message AttrDef
  name: string
  type: string
  default_value: AttrValue
  description: string
  has_minimum: bool
  minimum: int64
  allowed_values: AttrValue
""")
