"""Binary ONNX models: printed in two syntaxes, and saved from edited text."""
