"""The messages of an ONNX model."""

from shapelens.syntax.proto.schema import Schema

SCHEMA = Schema("""
message ModelProto
  ir_version: int64  # The version of the file format.
  opset_import: OperatorSetIdProto[]  # Picks the version of every operator in a domain.
  producer_name: string
  producer_version: string
  domain: string
  model_version: int64
  doc_string: string
  graph: GraphProto  # The main graph.
  metadata_props: StringStringEntryProto[]
  training_info: TrainingInfoProto[]
  functions: FunctionProto[]  # An operator that this model defines from others.
  configuration: DeviceConfigurationProto[]
message OperatorSetIdProto
  domain: string  # Empty, or ai.onnx, for the standard operators.
  version: int64
message GraphProto
  node: NodeProto[]  # One operation. It must follow the nodes that it reads from.
  name: string
  initializer: TensorProto[]  # A constant, or the default of an input.
  sparse_initializer: SparseTensorProto[]
  doc_string: string
  input: ValueInfoProto[]  # A tensor that the caller gives.
  output: ValueInfoProto[]  # A tensor that the graph returns.
  value_info: ValueInfoProto[]  # The recorded type and shape of an inner tensor.
  quantization_annotation: TensorAnnotation[]
  metadata_props: StringStringEntryProto[]
message NodeProto
  input: string[]  # A tensor's name; empty to skip an optional input.
  output: string[]  # A new tensor's name; empty to skip an optional output.
  name: string
  op_type: string  # The operator.
  domain: string  # The operator's domain; empty for a standard one.
  overload: string
  attribute: AttributeProto[]  # A named value that the operator takes.
  doc_string: string
  metadata_props: StringStringEntryProto[]
  device_configurations: NodeDeviceConfigurationProto[]
message AttributeProto
  name: string
  ref_attr_name: string  # In a function: the caller's attribute that gives the value.
  doc_string: string
  type: AttributeType  # Which field holds the value. It is required.
  f: float
  i: int64
  s: bytes
  t: TensorProto
  g: GraphProto
  sparse_tensor: SparseTensorProto
  tp: TypeProto
  floats: float[]
  ints: int64[]
  strings: bytes[]
  tensors: TensorProto[]
  graphs: GraphProto[]
  sparse_tensors: SparseTensorProto[]
  type_protos: TypeProto[]
enum AttributeType
  UNDEFINED=0 FLOAT=1 INT=2 STRING=3 TENSOR=4 GRAPH=5 FLOATS=6 INTS=7 STRINGS=8 TENSORS=9 GRAPHS=10
  SPARSE_TENSOR=11 SPARSE_TENSORS=12 TYPE_PROTO=13 TYPE_PROTOS=14
message TensorProto
  dims: int64[]  # The size of one axis. A scalar has none.
  data_type: int32  # The element type, by number: 1 float, 6 int32, 7 int64, 9 bool, 10 float16, 11 double.
  segment: TensorProto.Segment
  float_data: float[]
  int32_data: int32[]  # Elements of 32 bits or fewer, other than floats.
  string_data: bytes[]
  int64_data: int64[]
  name: string
  doc_string: string
  raw_data: bytes  # The elements as little-endian bytes.
  external_data: StringStringEntryProto[]
  data_location: DataLocation
  double_data: double[]
  uint64_data: uint64[]
  metadata_props: StringStringEntryProto[]
enum DataLocation DEFAULT=0 EXTERNAL=1
message TensorProto.Segment
  begin: int64
  end: int64
message SparseTensorProto
  values: TensorProto
  indices: TensorProto
  dims: int64[]
message ValueInfoProto
  name: string
  type: TypeProto
  doc_string: string
  metadata_props: StringStringEntryProto[]
message TypeProto
  tensor_type: TypeProto.Tensor @value
  sequence_type: TypeProto.Sequence @value
  map_type: TypeProto.Map @value
  optional_type: TypeProto.Optional @value
  sparse_tensor_type: TypeProto.Tensor @value
  opaque_type: TypeProto.Opaque @value
  denotation: string
message TypeProto.Tensor
  elem_type: int32  # The element type, by number: 1 float, 6 int32, 7 int64, 9 bool, 10 float16, 11 double.
  shape: TensorShapeProto  # Empty for a scalar; absent for an unknown rank.
message TypeProto.Sequence
  elem_type: TypeProto
message TypeProto.Optional
  elem_type: TypeProto
message TypeProto.Map
  key_type: int32
  value_type: TypeProto
message TypeProto.Opaque
  domain: string
  name: string
message TensorShapeProto
  dim: TensorShapeProto.Dimension[]  # One axis; empty if its size is unknown.
message TensorShapeProto.Dimension
  dim_value: int64 @value  # A fixed size.
  dim_param: string @value  # A name for an open size.
  denotation: string
message FunctionProto
  name: string
  input: string[]
  output: string[]
  attribute: string[]  # The name of an attribute without a default.
  attribute_proto: AttributeProto[]  # An attribute with its default.
  node: NodeProto[]
  doc_string: string
  opset_import: OperatorSetIdProto[]
  domain: string
  overload: string
  value_info: ValueInfoProto[]
  metadata_props: StringStringEntryProto[]
message StringStringEntryProto
  key: string
  value: string
message TensorAnnotation
  tensor_name: string
  quant_parameter_tensor_names: StringStringEntryProto[]
message TrainingInfoProto
  initialization: GraphProto
  algorithm: GraphProto
  initialization_binding: StringStringEntryProto[]
  update_binding: StringStringEntryProto[]
message DeviceConfigurationProto
  name: string
  num_devices: int32
  device: string[]
message NodeDeviceConfigurationProto
  configuration_id: string
  sharding_spec: ShardingSpecProto[]
  pipeline_stage: int32
message ShardingSpecProto
  tensor_name: string
  device: int64[]
  index_to_device_group_map: map<int64, int64[]>
  sharded_dim: ShardedDimProto[]
message ShardedDimProto
  axis: int64
  simple_sharding: SimpleShardedDimProto[]
message SimpleShardedDimProto
  dim_value: int64 @dim
  dim_param: string @dim
  num_shards: int64
""")
