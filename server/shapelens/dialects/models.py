"""The names of binary models, which are analysed as the text that `shapelens dump` prints."""

from __future__ import annotations

import os

MODEL_SUFFIXES = {".onnx": "onnx", ".tflite": "recipe", ".circle": "recipe"}  # with the dialect of the dump


def model_dialect(path: str) -> str | None:
    return MODEL_SUFFIXES.get(os.path.splitext(path)[1].lower())


def is_model(path: str) -> bool:
    return model_dialect(path) is not None
