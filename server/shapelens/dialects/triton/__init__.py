"""The model configuration of Triton Inference Server."""
