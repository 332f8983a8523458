"""The fields of a config.pbtxt."""

from shapelens.syntax.proto.schema import Schema

SCHEMA = Schema("""
message Config
  name: string  # Must be the name of the model's folder, if it is given.
  platform: string  # The model's format, such as onnxruntime_onnx, or ensemble.
  backend: string  # What runs the model, such as onnxruntime or python.
  runtime: string  # The backend's library or script, if not the usual one.
  max_batch_size: int32 = 0  # Above 0, every tensor gets a batch dim before its dims.
  input: Input[]  # A tensor that a request brings.
  output: Output[]  # A tensor that a request may ask for.
  batch_input: BatchInput[]  # A tensor that the server makes, to describe a ragged batch.
  batch_output: BatchOutput[]  # How an output is cut up among the requests of a batch.
  version_policy: VersionPolicy  # Which numbered folders are loaded. By default, the highest.
  optimization: Optimization
  dynamic_batching: DynamicBatching @scheduler  # Joins separate requests into batches.
  sequence_batching: SequenceBatching @scheduler  # Sends the requests of one sequence to one instance.
  ensemble_scheduling: Ensemble @scheduler  # Makes this a graph of other models.
  instance_group: InstanceGroup[]  # How many copies run, and where.
  default_model_filename: string  # The file in each version folder, if not the backend's usual one.
  cc_model_filenames: map<string, string>  # A file for each compute capability.
  metric_tags: map<string, string>
  parameters: map<string, Parameter>  # Settings that the backend reads.
  model_warmup: Warmup[]  # Requests that run before the model counts as ready.
  model_operations: Operations
  model_transaction_policy: TransactionPolicy
  model_repository_agents: Agents
  response_cache: Switch
  model_metrics: Metrics
enum DataType open
  TYPE_INVALID=0 TYPE_BOOL=1 TYPE_UINT8=2 TYPE_UINT16=3 TYPE_UINT32=4 TYPE_UINT64=5 TYPE_INT8=6 TYPE_INT16=7
  TYPE_INT32=8 TYPE_INT64=9 TYPE_FP16=10 TYPE_FP32=11 TYPE_FP64=12 TYPE_STRING=13 TYPE_BF16=14
message Input
  name: string
  data_type: DataType
  dims: int64[]  # The shape after any batch dim. -1 is any size.
  reshape: Reshape  # The shape that the model sees, where it differs from the request's.
  format: Format  # A note for clients. It needs three dims.
  optional: bool = false  # A request may leave it out.
  allow_ragged_batch: bool = false  # Requests of different shapes are flattened and joined.
  is_shape_tensor: bool = false  # For TensorRT only.
  is_non_linear_format_io: bool = false  # For TensorRT only.
enum Format open FORMAT_NONE=0 FORMAT_NHWC=1 FORMAT_NCHW=2
message Output
  name: string
  data_type: DataType
  dims: int64[]  # The shape after any batch dim. -1 is any size.
  reshape: Reshape  # The shape that the model gives, where it differs from the response's.
  label_filename: string  # A file beside the config, with a class name a line.
  is_shape_tensor: bool = false  # For TensorRT only.
  is_non_linear_format_io: bool = false  # For TensorRT only.
message Reshape
  shape: int64[]  # Empty for a tensor that has only the batch dim.
message BatchInput
  kind: BatchInputKind
  target_name: string[]  # The model's input that gets it.
  data_type: DataType
  source_input: string[]  # The input that it describes.
enum BatchInputKind open
  BATCH_ELEMENT_COUNT=0 BATCH_ACCUMULATED_ELEMENT_COUNT=1 BATCH_ACCUMULATED_ELEMENT_COUNT_WITH_ZERO=2
  BATCH_MAX_ELEMENT_COUNT_AS_SHAPE=3 BATCH_ITEM_SHAPE=4 BATCH_ITEM_SHAPE_FLATTEN=5
message BatchOutput
  kind: BatchOutputKind
  target_name: string[]
  source_input: string[]
enum BatchOutputKind open BATCH_SCATTER_WITH_INPUT_SHAPE=0
message VersionPolicy
  latest: Latest @policy
  all: All @policy
  specific: Specific @policy
message Latest
  num_versions: uint32
message All
message Specific
  versions: int64[]
message Optimization
  graph: GraphLevel
  priority: Priority
  cuda: Cuda
  execution_accelerators: Accelerators
  input_pinned_memory: Switch
  output_pinned_memory: Switch
  gather_kernel_buffer_threshold: uint32
  eager_batching: bool
enum Priority open PRIORITY_DEFAULT=0 PRIORITY_MAX=1 PRIORITY_MIN=2
message GraphLevel
  level: int32
message Cuda
  graphs: bool
  busy_wait_events: bool
  graph_spec: CudaGraph[]
  output_copy_stream: bool
message CudaGraph
  batch_size: int32
  input: map<string, CudaShape>
  graph_lower_bound: CudaBound
message CudaBound
  batch_size: int32
  input: map<string, CudaShape>
message CudaShape
  dim: int64[]
message Accelerators
  gpu_execution_accelerator: Plugin[]
  cpu_execution_accelerator: Plugin[]
message Plugin
  name: string
  parameters: map<string, string>
message Switch
  enable: bool
message DynamicBatching
  preferred_batch_size: int32[]  # Each from 1 to max_batch_size.
  max_queue_delay_microseconds: uint64  # How long a request may wait for others.
  preserve_ordering: bool
  priority_levels: uint64
  default_priority_level: uint64  # From 1, the most urgent, to priority_levels.
  default_queue_policy: QueuePolicy
  priority_queue_policy: map<uint64, QueuePolicy>
message QueuePolicy
  timeout_action: TimeoutAction
  default_timeout_microseconds: uint64
  allow_timeout_override: bool
  max_queue_size: uint32
enum TimeoutAction open REJECT=0 DELAY=1
message SequenceBatching
  direct: Direct @strategy
  oldest: Oldest @strategy
  max_sequence_idle_microseconds: uint64
  control_input: ControlInput[]  # An input that the server fills, to tell where a sequence stands.
  state: State[]  # An output that comes back as an input of the next request.
  iterative_sequence: bool
message Direct
  max_queue_delay_microseconds: uint64
  minimum_slot_utilization: float
message Oldest
  max_candidate_sequences: int32
  preferred_batch_size: int32[]
  max_queue_delay_microseconds: uint64
  preserve_ordering: bool
message ControlInput
  name: string
  control: Control[]
message Control
  kind: ControlKind
  int32_false_true: int32[]
  fp32_false_true: float[]
  bool_false_true: bool[]
  data_type: DataType  # Of a correlation id.
enum ControlKind open
  CONTROL_SEQUENCE_START=0 CONTROL_SEQUENCE_READY=1 CONTROL_SEQUENCE_END=2 CONTROL_SEQUENCE_CORRID=3
message State
  input_name: string
  output_name: string
  data_type: DataType
  dims: int64[]
  initial_state: InitialState[]
  use_same_buffer_for_input_output: bool
  use_growable_memory: bool
message InitialState
  name: string
  data_type: DataType
  dims: int64[]
  zero_data: bool @data
  data_file: string @data
message Ensemble
  step: Step[]  # One call of another model. Steps may stand in any order.
  max_inflight_requests: uint32
message Step
  model_name: string
  model_version: int64 = 0  # -1 is the latest.
  input_map: map<string, string>  # The key is the member's input, and the value the ensemble's tensor.
  output_map: map<string, string>  # The key is the member's output, and the value the ensemble's tensor.
  model_namespace: string
message InstanceGroup
  name: string
  kind: InstanceKind
  count: int32
  gpus: int32[]
  rate_limiter: RateLimiter
  secondary_devices: Device[]
  profile: string[]
  passive: bool
  host_policy: string
enum InstanceKind open KIND_AUTO=0 KIND_GPU=1 KIND_CPU=2 KIND_MODEL=3
message RateLimiter
  resources: Resource[]
  priority: uint32
message Resource
  name: string
  global: bool
  count: uint32
message Device
  kind: DeviceKind
  device_id: int64
enum DeviceKind open KIND_NVDLA=0
message Parameter
  string_value: string
message Warmup
  name: string
  batch_size: uint32
  inputs: map<string, WarmupInput>
  count: uint32
message WarmupInput
  data_type: DataType
  dims: int64[]  # Without the batch dim, and with a size for each -1.
  zero_data: bool @data
  random_data: bool @data
  input_data_file: string @data
message Operations
  op_library_filename: string[]
message TransactionPolicy
  decoupled: bool  # A request may get any number of responses.
message Agents
  agents: Plugin[]
message Metrics
  metric_control: MetricControl[]
message MetricControl
  metric_identifier: MetricFamily
  histogram_options: Histogram
message MetricFamily
  family: string
message Histogram
  buckets: double[]
""")
ROOT = SCHEMA.message("Config")

_PLAIN = ("bool", "string", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)))
TYPE_NAMES = {dtype: f"TYPE_{dtype.upper()}" for dtype in _PLAIN}
TYPE_NAMES |= {"bfloat16": "TYPE_BF16", **{f"float{bits}": f"TYPE_FP{bits}" for bits in (16, 32, 64)}}
DTYPES = {name: dtype for dtype, name in TYPE_NAMES.items()}
NO_TYPE = "TYPE_INVALID"
