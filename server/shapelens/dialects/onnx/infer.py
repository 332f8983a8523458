"""From a node to its rule: opsets, local functions, and the checks that every operator shares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from shapelens.dialects.onnx import signatures
from shapelens.dialects.onnx.arguments import Op
from shapelens.dialects.onnx.conformance import bind_types, check_form, check_results, typed
from shapelens.dialects.onnx.functions import bound_attributes, call_function
from shapelens.dialects.onnx.model import BROKEN_HEADER, IR_VERSION, Attribute, Operation, function_key
from shapelens.dialects.onnx.ops import rule
from shapelens.dialects.onnx.resolve import opset_of, signature_of
from shapelens.dialects.onnx.signatures import Signature
from shapelens.graph.arguments import apply_rule
from shapelens.graph.context import Context
from shapelens.graph.model import Node
from shapelens.shapes.failure import OP, Failure
from shapelens.shapes.requirements import advisory, is_proving, unstated
from shapelens.shapes.tensor import Tensor
from shapelens.syntax.spelling import closest

# Outside the standard, yet in its domain: onnx's checker skips the old experimental ones, and onnxruntime has the rest.
_TOLERATED = (
    *("ATen", "Affine", "ConstantFill", "Crop", "DynamicSlice", "GRUUnit", "GivenTensorFill", "ImageScaler"),
    *("ParametricSoftplus", "Scale", "ScaledTanh"),
    *("LayerNormalization", "SimplifiedLayerNormalization", "MemcpyFromHost", "MemcpyToHost"),
)


def infer_operator(node: Node, inputs: Sequence[Tensor | None], context: Context, *, bare: bool) -> Sequence[Tensor]:
    """A `bare` graph has no header, so no opset."""
    operation: Operation = node.data
    if not operation.name:
        raise Failure("invalid-graph", "A node needs an op_type")
    opset = opset_of(operation, context)
    if not bare:
        _check_header(operation, opset, context)
    for name, attribute in operation.attributes.items():
        if attribute.fault:
            _note_uses(node, inputs, context, signature_of(operation, opset, inputs))
            raise Failure("invalid-attribute", f"The attribute '{name}' {attribute.fault}", attribute=name)
    attributes = bound_attributes(operation, context)
    if attributes is None:
        return ()
    signature = signature_of(operation, opset, inputs)
    if signature and not signature.deprecated:
        try:
            if is_proving() and _is_future(operation.domain, opset):
                unstated(*(x.size for x in inputs if x))
                with advisory():
                    return _standard(node, attributes, inputs, context, signature)
            return _standard(node, attributes, inputs, context, signature)
        except Failure as failure:
            if failure.code not in ("shape-mismatch", "window-too-large") and _is_future(operation.domain, opset):
                failure.severity = "warning"
            raise
    functions = context.facts(function_key(operation.domain, operation.name, operation.overload))
    if len(functions) > 1:
        message = f"The model needs one function {operation.full_name}, but has {len(functions)}"
        context.report(Failure("duplicate-name", message, once=True))
    if functions:
        return call_function(functions[-1], operation, attributes, inputs, context)
    standard = operation.domain in signatures.newest_opsets() and operation.name not in _TOLERATED
    if not standard and rule.get(operation.full_name):
        return _run(Op(node, inputs, context, None, attributes))
    raise _unknown(operation, opset, signature, proven=standard and not _is_future(operation.domain, opset))


def _check_header(operation: Operation, opset: int | None, context: Context) -> None:
    if context.fact(IR_VERSION) is None:
        lacking = "an ir_version"
    elif opset is None or (opset == 0 and operation.domain in signatures.newest_opsets()):
        domain = f"the domain '{operation.domain}'" if operation.domain else "the default domain"
        lacking = f"an opset_import for {domain}"
    else:
        return
    if not context.fact(BROKEN_HEADER):
        context.report(Failure("invalid-graph", f"The model needs {lacking}", once=True))


def _is_future(domain: str, opset: int | None) -> bool:
    """Whether the opset is newer than any that is known here, so that its rules may be others."""
    if opset is None or opset <= signatures.newest_opsets().get(domain, opset):
        return False
    from shapelens.dialects.onnx import installed

    return opset > installed.newest_opsets()[domain]


def _run(op: Op) -> Sequence[Tensor]:
    found = rule.get(op.name)
    return apply_rule(found, op) if found else ()


def _note_uses(node: Node, inputs: Sequence[Tensor | None], context: Context, signature: Signature | None) -> None:
    """A fix may mend an attribute that is badly written, so the rule notes what it reads of the others."""
    if signature is None or node.bodies:
        return
    kinds = {name: expected.kind for name, expected in signature.attributes.items()}
    attributes = bound_attributes(node.data, context) or {}
    fitting = {name: attribute for name, attribute in attributes.items() if attribute.kind == kinds.get(name)}
    op = Op(node, inputs, context, signature, fitting)
    op.quiet = True
    with advisory(), suppress(Failure):
        check_form(node.data, fitting, inputs, signature)
        _run(op)


def _standard(
    node: Node,
    attributes: Mapping[str, Attribute],
    inputs: Sequence[Tensor | None],
    context: Context,
    signature: Signature,
) -> Sequence[Tensor]:
    operation: Operation = node.data
    try:
        check_form(operation, attributes, inputs, signature)
    except Failure as failure:
        _note_uses(node, inputs, context, signature)
        with suppress(Failure):  # the fix for a later node may need the type of its input
            bound = bind_types(inputs[:1], signature) if signature.inputs else {}
            failure.likely = failure.certain = tuple(typed((), len(operation.wanted), signature, bound))
        raise
    op = Op(node, inputs, context, signature, attributes)
    try:
        bound = bind_types(inputs, signature)
    except Failure as failure:
        with advisory(), suppress(Failure):
            failure.likely = tuple(typed(_run(op), op.outputs, signature, {}))
            failure.certain = tuple(y.with_dtype(None) for y in failure.likely)
        raise
    try:
        if rule.get(op.name):
            outputs = _run(op)
        else:
            from shapelens.dialects.onnx.fallback import ask_onnx

            unstated(*(x.size for x in inputs if x))
            outputs = ask_onnx(op)
    except Failure as failure:
        failure.likely = tuple(typed(failure.likely, op.outputs, signature, bound))
        failure.certain = tuple(typed(failure.certain, op.outputs, signature, bound))
        raise
    outputs = typed(outputs, op.outputs, signature, bound)
    check_results(outputs, operation.wanted, signature)
    return outputs


def _unknown(operation: Operation, opset: int | None, signature: Signature | None, *, proven: bool) -> Failure:
    if not proven:
        message = f"There is no rule for {operation.full_name}, so its outputs are unknown"
        return Failure("unknown-operator", message, severity="information")
    if signature:
        return Failure("unknown-operator", f"{OP} was withdrawn in opset {signature.version}, and this is {opset}")
    if versions := signatures.history(operation.full_name):
        return Failure("unknown-operator", f"{OP} needs opset {versions[0].version} or later, but this is {opset}")
    homes = {name.rpartition(".")[2]: name.rpartition(".")[0] for name in (*rule.names(), *signatures.names())}
    if operation.name in homes:
        return Failure("unknown-operator", f"{OP} belongs to the domain '{homes[operation.name]}'")
    meant = closest(operation.name, [name for name, domain in homes.items() if domain == operation.domain])
    hint = f"; did you mean {meant}?" if meant else ""
    return Failure("unknown-operator", f"ONNX has no operator {OP}{hint}", suggestion=meant)
