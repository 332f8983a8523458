"""Loads ONNX in one of its forms."""

from __future__ import annotations

from shapelens.graph.dialect import Dialect


def load(form: str) -> Dialect:
    from shapelens.dialects.onnx.protobuf.dialect import ProtobufDialect

    return ProtobufDialect(bare=form == "graph")
