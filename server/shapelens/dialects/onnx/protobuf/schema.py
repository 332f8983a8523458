"""The messages of an ONNX model."""

from shapelens.syntax.proto.schema import Schema

SCHEMA = Schema("""
message ModelProto
  1 ir_version: int64  # The version of the file format.
  8 opset_import: OperatorSetIdProto[]  # Picks the version of every operator in a domain.
  2 producer_name: string
  3 producer_version: string
  4 domain: string
  5 model_version: int64
  6 doc_string: string
  7 graph: GraphProto  # The main graph.
  14 metadata_props: StringStringEntryProto[]
  20 training_info: TrainingInfoProto[]
  25 functions: FunctionProto[]  # An operator that this model defines from others.
  26 configuration: DeviceConfigurationProto[]
message OperatorSetIdProto
  1 domain: string  # Empty, or ai.onnx, for the standard operators.
  2 version: int64
message GraphProto
  1 node: NodeProto[]  # One operation. It must follow the nodes that it reads from.
  2 name: string
  5 initializer: TensorProto[]  # A constant, or the default of an input.
  15 sparse_initializer: SparseTensorProto[]
  10 doc_string: string
  11 input: ValueInfoProto[]  # A tensor that the caller gives.
  12 output: ValueInfoProto[]  # A tensor that the graph returns.
  13 value_info: ValueInfoProto[]  # The recorded type and shape of an inner tensor.
  14 quantization_annotation: TensorAnnotation[]
  16 metadata_props: StringStringEntryProto[]
message NodeProto
  1 input: string[]  # A tensor's name; empty to skip an optional input.
  2 output: string[]  # A new tensor's name; empty to skip an optional output.
  3 name: string
  4 op_type: string  # The operator.
  7 domain: string  # The operator's domain; empty for a standard one.
  8 overload: string
  5 attribute: AttributeProto[]  # A named value that the operator takes.
  6 doc_string: string
  9 metadata_props: StringStringEntryProto[]
  10 device_configurations: NodeDeviceConfigurationProto[]
message AttributeProto
  1 name: string
  21 ref_attr_name: string  # In a function: the caller's attribute that gives the value.
  13 doc_string: string
  20 type: AttributeType  # Which field holds the value. It is required.
  2 f: float
  3 i: int64
  4 s: bytes
  5 t: TensorProto
  6 g: GraphProto
  22 sparse_tensor: SparseTensorProto
  14 tp: TypeProto
  7 floats: float[]
  8 ints: int64[]
  9 strings: bytes[]
  10 tensors: TensorProto[]
  11 graphs: GraphProto[]
  23 sparse_tensors: SparseTensorProto[]
  15 type_protos: TypeProto[]
enum AttributeType
  UNDEFINED=0 FLOAT=1 INT=2 STRING=3 TENSOR=4 GRAPH=5 FLOATS=6 INTS=7 STRINGS=8 TENSORS=9 GRAPHS=10
  SPARSE_TENSOR=11 SPARSE_TENSORS=12 TYPE_PROTO=13 TYPE_PROTOS=14
message TensorProto
  1 dims: int64[]  # The size of one axis. A scalar has none.
  2 data_type: int32  # The element type, by number: 1 float, 6 int32, 7 int64, 9 bool, 10 float16, 11 double.
  3 segment: TensorProto.Segment
  4 float_data: float[]
  5 int32_data: int32[]  # Elements of 32 bits or fewer, other than floats.
  6 string_data: bytes[]
  7 int64_data: int64[]
  8 name: string
  12 doc_string: string
  9 raw_data: bytes  # The elements as little-endian bytes.
  13 external_data: StringStringEntryProto[]
  14 data_location: DataLocation
  10 double_data: double[]
  11 uint64_data: uint64[]
  16 metadata_props: StringStringEntryProto[]
enum DataLocation DEFAULT=0 EXTERNAL=1
message TensorProto.Segment
  1 begin: int64
  2 end: int64
message SparseTensorProto
  1 values: TensorProto
  2 indices: TensorProto
  3 dims: int64[]
message ValueInfoProto
  1 name: string
  2 type: TypeProto
  3 doc_string: string
  4 metadata_props: StringStringEntryProto[]
message TypeProto
  1 tensor_type: TypeProto.Tensor @value
  4 sequence_type: TypeProto.Sequence @value
  5 map_type: TypeProto.Map @value
  9 optional_type: TypeProto.Optional @value
  8 sparse_tensor_type: TypeProto.Tensor @value
  7 opaque_type: TypeProto.Opaque @value
  6 denotation: string
message TypeProto.Tensor
  1 elem_type: int32  # The element type, by number: 1 float, 6 int32, 7 int64, 9 bool, 10 float16, 11 double.
  2 shape: TensorShapeProto  # Empty for a scalar; absent for an unknown rank.
message TypeProto.Sequence
  1 elem_type: TypeProto
message TypeProto.Optional
  1 elem_type: TypeProto
message TypeProto.Map
  1 key_type: int32
  2 value_type: TypeProto
message TypeProto.Opaque
  1 domain: string
  2 name: string
message TensorShapeProto
  1 dim: TensorShapeProto.Dimension[]  # One axis; empty if its size is unknown.
message TensorShapeProto.Dimension
  1 dim_value: int64 @value  # A fixed size.
  2 dim_param: string @value  # A name for an open size.
  3 denotation: string
message FunctionProto
  1 name: string
  4 input: string[]
  5 output: string[]
  6 attribute: string[]  # The name of an attribute without a default.
  11 attribute_proto: AttributeProto[]  # An attribute with its default.
  7 node: NodeProto[]
  8 doc_string: string
  9 opset_import: OperatorSetIdProto[]
  10 domain: string
  13 overload: string
  12 value_info: ValueInfoProto[]
  14 metadata_props: StringStringEntryProto[]
message StringStringEntryProto
  1 key: string
  2 value: string
message TensorAnnotation
  1 tensor_name: string
  2 quant_parameter_tensor_names: StringStringEntryProto[]
message TrainingInfoProto
  1 initialization: GraphProto
  2 algorithm: GraphProto
  3 initialization_binding: StringStringEntryProto[]
  4 update_binding: StringStringEntryProto[]
message DeviceConfigurationProto
  1 name: string
  2 num_devices: int32
  3 device: string[]
message NodeDeviceConfigurationProto
  1 configuration_id: string
  2 sharding_spec: ShardingSpecProto[]
  3 pipeline_stage: int32
message ShardingSpecProto
  1 tensor_name: string
  2 device: int64[]
  3 index_to_device_group_map: map<int64, int64[]>
  4 sharded_dim: ShardedDimProto[]
message ShardedDimProto
  1 axis: int64
  2 simple_sharding: SimpleShardedDimProto[]
message SimpleShardedDimProto
  1 dim_value: int64 @dim
  2 dim_param: string @dim
  3 num_shards: int64
""")
