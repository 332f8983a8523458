"""ONNX's own textual syntax, as onnx/defs/parser.cc reads it."""
