"""ONNX as protobuf text: a model or a bare graph."""
