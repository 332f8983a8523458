- id: shapelens
  name: shapelens
  description: Check tensor shapes in neural-network graphs
  entry: shapelens check --force-exclude --only-graphs
  language: python
  files: '\.(prototxt|pbtxt|onnxtxt|onnxtext|migraphx|recipe|textproto|txtpb|pbtext|prototext|pt|txt|log|out|cfg|yaml|yml|onnx|tflite|circle|pb|meta)$'
  additional_dependencies: ["circle-schema>=0.10.1"]
  require_serial: true
