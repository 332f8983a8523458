"""The fields of GE's own messages, and the few that its imitations of ONNX and TensorFlow use."""

from __future__ import annotations

from shapelens.dialects.ge.dtypes import ENUM_MEMBERS
from shapelens.syntax.proto.schema import Schema

IR = Schema(f"""
message Model
  name: string
  version: uint32
  custom_version: string
  graph: Graph[]  # The first is the main graph. The others are subgraphs, which ops name.
  attr: map<string, Attr>
  attr_groups: any
message Graph
  name: string  # What `subgraph_name` calls this graph.
  input: string[]  # A Data op, as `name:port`.
  output: string[]  # A result, as `name:port`.
  op: Op[]  # An operation. The order does not matter.
  attr: map<string, Attr>
  attr_groups: any
message Op
  name: string  # Unique in its graph.
  type: string  # The operator, such as Conv2D.
  input: string[]  # `name:port`. Port -1 is a control edge, and "" holds the place of an absent input.
  attr: map<string, Attr>  # A setting of the operator, or a note of the compiler's.
  input_desc: Desc[]  # One for each input. Inference overwrites its shape, but reads its layout.
  output_desc: Desc[]  # One for each output.
  subgraph_name: string[]  # The graphs that the op runs, in the order of its prototype.
  has_out_attr: bool
  id: int64
  stream_id: int64
  input_name: string[]
  src_name: string[]
  src_index: int64[]
  dst_name: string[]
  dst_index: int64[]
  input_i: int64[]
  output_i: int64[]
  workspace: int64[]
  workspace_bytes: int64[]
  is_input_const: bool[]
  attr_groups: any
message Desc
  name: string
  dtype: DataType  # The element type.
  shape: Shape  # The dims as stored. Empty for a scalar, and before inference.
  layout: string  # Such as NCHW, NHWC, HWCN or ND, or an internal one such as NC1HWC0.
  attr: map<string, Attr>  # Holds origin_shape, origin_format and origin_data_type.
  has_out_attr: bool
  size: int64
  weight_size: int64
  reuse_input: bool
  output_tensor: bool
  device_type: string
  input_tensor: bool
  real_dim_cnt: int64
  reuse_input_index: int64
  data_offset: int64
  cmps_size: int64
  cmps_tab: bytes
  cmps_tab_offset: int64
  attr_groups: any
message Shape
  dim: int64[]  # -1 is an unknown size, and a single -2 an unknown rank.
message Tensor
  desc: Desc
  data: bytes  # The elements, little-endian.
message Attr
  s: bytes @value  # A string.
  i: int64 @value  # An integer.
  f: float @value  # A float.
  b: bool @value  # A flag.
  bt: bytes @value
  list: List @value  # A list of values of one kind.
  func: any @value
  td: Desc @value
  t: Tensor @value  # A constant.
  g: any @value
  list_list_int: Rows @value  # Rows of integers.
  list_list_float: any @value
  dt: int64 @value  # An element type by number: 0 is float32, 1 float16, 3 int32 and 9 int64.
  expression: bytes @value
message List
  s: bytes[]
  i: int64[]
  f: float[]
  b: bool[]
  bt: bytes[]
  td: Desc[]
  t: Tensor[]
  g: any[]
  na: any[]
  dt: int64[]
  val_type: ListType  # The kind of the elements.
message Rows
  list_list_i: Row[]
message Row
  list_i: int64[]
message Quoted
  attr: Attr
  desc: Desc
enum ListType open
  VT_LIST_NONE=0 VT_LIST_STRING=1 VT_LIST_INT=2 VT_LIST_FLOAT=3 VT_LIST_BOOL=4 VT_LIST_BYTES=5 VT_LIST_TENSOR_DESC=6
  VT_LIST_TENSOR=7 VT_LIST_GRAPH=8 VT_LIST_NAMED_ATTRS=9 VT_LIST_DATA_TYPE=10
enum DataType open
  {ENUM_MEMBERS}
""")

ONNX = Schema("""
message Model lenient
  ir_version: int64
  producer_name: string
  graph: Graph
message Graph
  node: Node[]  # An operation, or with the op_type "subgraph" a graph.
  name: string
  input: Value[]
  output: Value[]
  doc_string: string
message Node
  input: string[]  # `name:port`. Port -1 is a control edge, and "" holds the place of an absent input.
  output: string[]  # The ports that have a consumer.
  name: string  # Unique in its graph.
  op_type: string  # The operator after `ge:`, such as ge:Conv2D.
  attribute: Attribute[]  # A setting, or a part of a desc such as output_desc_shape:0.
  domain: string
  doc_string: string
message Attribute
  name: string
  f: float
  i: int64  # An integer or a flag. It is left out when 0.
  s: bytes
  t: any
  g: Graph
  floats: float[]
  ints: int64[]
  strings: bytes[]
  type: AttributeType  # Which field holds the value.
  doc_string: string
message Value
  name: string  # A node, without a port.
  type: Type
message Type
  tensor_type: TensorType
message TensorType
  elem_type: int32
  shape: Shape
message Shape
  dim: Dim[]
message Dim
  dim_value: int64
  dim_param: string
enum AttributeType open
  UNDEFINED=0 FLOAT=1 INT=2 STRING=3 TENSOR=4 GRAPH=5 FLOATS=6 INTS=7 STRINGS=8 TENSORS=9 GRAPHS=10
""")

TORCHAIR = Schema("""
message Graph lenient
  node: Node[]  # An operation. The order does not matter.
message Node
  name: string  # Unique in the graph.
  op: string  # The operator, such as Conv2D.
  input: string[]  # `name:port`, or `^name` for a control edge.
  attr: map<string, Value>  # A setting, or under `[i]name` and `[o]name` the desc of an input and an output.
  device: string
message Value lenient
  s: bytes  # GE's own text for the value, in quotes.
""")
