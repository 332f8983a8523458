- id: shapelens
  name: shapelens
  description: Check tensor shapes in neural-network graphs kept as text
  entry: shapelens check --force-exclude
  language: python
  files: '\.(prototxt|pbtxt|onnxtxt|onnxtext|migraphx|recipe|textproto|txtpb)$|(^|/)ge_proto_[^/]*\.txt$'
  require_serial: true
