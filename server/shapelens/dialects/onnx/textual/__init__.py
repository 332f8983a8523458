"""ONNX in its own textual syntax."""
