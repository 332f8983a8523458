"""The names of binary models, which are analysed as the text that `shapelens dump` prints."""

from __future__ import annotations

import os

MODEL_SUFFIXES = {".onnx": "onnx", ".tflite": "recipe", ".circle": "recipe"}  # with the dialect of the dump
PROTOBUF_SUFFIXES = (".pb", ".meta")  # any message may have these, and so may text: the content tells
SAVED_MODEL = "saved_model.pb"


def model_dialect(path: str) -> str | None:
    return MODEL_SUFFIXES.get(os.path.splitext(path)[1].lower())


def is_model(path: str) -> bool:
    return model_dialect(path) is not None


def is_protobuf(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in PROTOBUF_SUFFIXES


def may_be_model(path: str) -> bool:
    return is_model(path) or is_protobuf(path)


def graph_file(path: str) -> str:
    """The graph of a SavedModel folder, in the order in which TensorFlow looks. Any other path stays."""
    inside = (os.path.join(path, name) for name in (SAVED_MODEL, f"{SAVED_MODEL}txt"))
    return next(filter(os.path.isfile, inside), path) if path else path
