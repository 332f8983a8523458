"""ONNX, as protobuf text and in its own syntax. Only the readers and writers know which."""
