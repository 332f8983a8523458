"""Which version of its operator a node means."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from shapelens.dialects.onnx import signatures
from shapelens.dialects.onnx.conformance import check_form
from shapelens.dialects.onnx.model import IR_VERSION, Operation, opset_key
from shapelens.dialects.onnx.signatures import Signature
from shapelens.graph.context import FileFacts
from shapelens.graph.site import Site
from shapelens.shapes.failure import Failure

FIRST_IR_WITH_OPSETS = 3


def opset_of(operation: Operation, facts: FileFacts) -> int | None:
    if operation.opsets is not None and operation.domain in operation.opsets:
        return operation.opsets[operation.domain]
    opset: int | None = facts.fact(opset_key(operation.domain))
    if opset is None and not operation.domain and facts.fact(IR_VERSION, FIRST_IR_WITH_OPSETS) < FIRST_IR_WITH_OPSETS:
        return 1
    return opset


def signature_of(operation: Operation, opset: int | None, inputs: Sequence[object]) -> Signature | None:
    """With no opset, as in a bare graph, the newest version that the node fits."""
    if opset and opset > 0:
        return signatures.find(operation.domain, operation.name, opset)
    versions = [signature for signature in signatures.history(operation.full_name) if not signature.deprecated]
    for candidate in versions[::-1]:
        with suppress(Failure):
            check_form(operation, operation.attributes, inputs, candidate)
            return candidate
    return versions[-1] if versions else None


def signature_at(site: Site) -> Signature | None:
    return signature_of(site.node.data, opset_of(site.node.data, site), site.inputs)
