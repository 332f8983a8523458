"""The fields of TensorFlow's graph messages. In a binary file, those without a number are stepped over."""

from __future__ import annotations

from shapelens.dialects.tensorflow.dtypes import ENUM
from shapelens.syntax.proto.schema import Schema

SCHEMA = Schema(f"""
message SavedModel
  1 saved_model_schema_version: int64
  2 meta_graphs: MetaGraphDef[]  # One graph for each set of tags.
message MetaGraphDef
  1 meta_info_def: MetaInfoDef
  2 graph_def: GraphDef  # The nodes and functions.
  3 saver_def: SaverDef
  4 collection_def: map<string, CollectionDef>  # Named lists, such as the trainable variables.
  5 signature_def: map<string, SignatureDef>  # The entry points for serving.
  6 asset_file_def: AssetFileDef[]
  object_graph_def: any
message MetaInfoDef
  1 meta_graph_version: string
  stripped_op_list: OpList
  any_info: any
  4 tags: string[]  # What a loader asks for, such as "serve".
  5 tensorflow_version: string
  6 tensorflow_git_version: string
  7 stripped_default_attrs: bool
  8 function_aliases: map<string, string>
message OpList
  1 op: OpDef[]
message SaverDef
  1 filename_tensor_name: string
  2 save_tensor_name: string
  3 restore_op_name: string
  4 max_to_keep: int32
  5 sharded: bool
  6 keep_checkpoint_every_n_hours: float
  7 version: SaverDef.Version
enum SaverDef.Version open LEGACY=0 V1=1 V2=2
message CollectionDef
  1 node_list: NodeList @kind
  bytes_list: any @kind
  int64_list: any @kind
  float_list: any @kind
  any_list: any @kind
message NodeList
  1 value: string[]
message SignatureDef
  1 inputs: map<string, TensorInfo>
  2 outputs: map<string, TensorInfo>
  3 method_name: string
  4 defaults: map<string, TensorProto>
message TensorInfo
  1 name: string @encoding  # A tensor of the graph, as "node:0".
  4 coo_sparse: CooSparse @encoding
  5 composite_tensor: CompositeTensor @encoding
  2 dtype: DataType
  3 tensor_shape: TensorShapeProto
message CooSparse
  1 values_tensor_name: string
  2 indices_tensor_name: string
  3 dense_shape_tensor_name: string
message CompositeTensor
  type_spec: any
  2 components: TensorInfo[]
message AssetFileDef
  1 tensor_info: TensorInfo
  2 filename: string

message GraphDef
  1 node: NodeDef[]  # One operation. Nodes may come in any order.
  4 versions: VersionDef
  3 version: int32
  2 library: FunctionDefLibrary  # Functions that nodes call.
  debug_info: any
message VersionDef
  1 producer: int32  # From 22 on, a Placeholder's empty shape is a scalar; before, it is an unknown rank.
  2 min_consumer: int32
  3 bad_consumers: int32[]
message NodeDef
  1 name: string  # Unique in its graph. Other nodes name it as their input.
  2 op: string  # An operator, or a function of the library.
  3 input: string[]  # "node", "node:1" for a later output, or "^node" to wait for a node. Those with ^ come last.
  4 device: string  # Where it should run, such as "/device:GPU:0".
  5 attr: map<string, AttrValue>  # An attribute. Those whose key starts with _ are annotations.
  experimental_debug_info: any
  experimental_type: any
message AttrValue
  2 s: bytes @value  # A string.
  3 i: int64 @value  # An integer.
  4 f: float @value  # A number.
  5 b: bool @value  # true or false.
  6 type: DataType @value  # An element type, such as DT_FLOAT.
  7 shape: TensorShapeProto @value
  8 tensor: TensorProto @value
  1 list: ListValue @value  # Several values of one kind.
  10 func: NameAttrList @value  # A function of the library.
  9 placeholder: string @value  # In a function: the caller's attribute of this name.
message ListValue
  2 s: bytes[]
  3 i: int64[]
  4 f: float[]
  5 b: bool[]
  6 type: DataType[]
  7 shape: TensorShapeProto[]
  8 tensor: TensorProto[]
  9 func: NameAttrList[]
message NameAttrList
  1 name: string
  2 attr: map<string, AttrValue>
message TensorShapeProto
  2 dim: Dim[]  # One for each axis, outermost first.
  3 unknown_rank: bool  # Not even the number of axes is known.
message Dim
  1 size: int64  # -1 is unknown. Left out, it is 0.
  2 name: string
message TensorProto
  1 dtype: DataType
  2 tensor_shape: TensorShapeProto
  3 version_number: int32
  4 tensor_content: bytes  # The elements as little-endian bytes, in row-major order.
  13 half_val: int32[]
  5 float_val: float[]  # With too few, the last one repeats.
  6 double_val: double[]
  7 int_val: int32[]  # For integers of up to 32 bits. With too few, the last one repeats.
  8 string_val: bytes[]
  9 scomplex_val: float[]
  10 int64_val: int64[]
  11 bool_val: bool[]
  12 dcomplex_val: double[]
  resource_handle_val: any[]
  variant_val: any[]
  16 uint32_val: uint32[]
  17 uint64_val: uint64[]
  18 float8_val: bytes
enum DataType open {ENUM}

message FunctionDefLibrary
  1 function: FunctionDef[]
  2 gradient: GradientDef[]
  registered_gradients: any[]
message GradientDef
  1 function_name: string
  2 gradient_func: string
message FunctionDef
  1 signature: OpDef  # Its name, arguments and results.
  5 attr: map<string, AttrValue>
  7 arg_attr: map<uint32, ArgAttrs>
  8 resource_arg_unique_id: map<uint32, uint32>
  3 node_def: NodeDef[]  # Here an input is an argument's name, or "node:output_name:index".
  4 ret: map<string, string>  # The tensor behind each result.
  6 control_ret: map<string, string>
message ArgAttrs
  1 attr: map<string, AttrValue>
message OpDef
  1 name: string
  2 input_arg: ArgDef[]
  3 output_arg: ArgDef[]
  20 control_output: string[]
  4 attr: AttrDef[]
  deprecation: any
  5 summary: string
  6 description: string
  18 is_commutative: bool
  16 is_aggregate: bool
  17 is_stateful: bool
  19 allows_uninitialized_input: bool
  21 is_distributed_communication: bool
message ArgDef
  1 name: string
  2 description: string
  3 type: DataType
  4 type_attr: string
  5 number_attr: string
  6 type_list_attr: string
  7 handle_data: DtypeAndShape[]
  16 is_ref: bool
  experimental_full_type: any
message DtypeAndShape
  1 dtype: DataType
  2 shape: TensorShapeProto
message AttrDef
  1 name: string
  2 type: string
  3 default_value: AttrValue
  4 description: string
  5 has_minimum: bool
  6 minimum: int64
  7 allowed_values: AttrValue
""")
