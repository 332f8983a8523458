"""Loads ONNX in one of its forms."""

from __future__ import annotations

from shapelens.graph.dialect import Dialect


def load(form: str) -> Dialect:
    if form == "syntax":
        from shapelens.dialects.onnx.textual.dialect import TextualDialect

        return TextualDialect()
    from shapelens.dialects.onnx.protobuf.dialect import ProtobufDialect

    return ProtobufDialect(bare=form == "graph")
