- id: shapelens
  name: shapelens
  description: Check tensor shapes in neural-network graphs
  entry: shapelens check --force-exclude
  language: python
  files: '\.(prototxt|pbtxt|onnxtxt|onnxtext|migraphx|recipe|textproto|txtpb|onnx|tflite|circle)$|(^|/)ge_proto_[^/]*\.txt$'
  additional_dependencies: ["circle-schema>=0.10.1"]
  require_serial: true
