"""Runs a section's rule, unless a fork may have changed it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from shapelens.dialects.darknet.catalog import FORKS_ACTIVATIONS, KINDS
from shapelens.dialects.darknet.layer import FLOAT, Layer
from shapelens.dialects.darknet.rules import rule
from shapelens.dialects.darknet.slips import forks_keys
from shapelens.graph.arguments import Undecided, apply_rule
from shapelens.graph.context import Context
from shapelens.graph.dialect import Member
from shapelens.graph.model import Node, Role
from shapelens.graph.uses import WeightUse
from shapelens.shapes.dims import Dim, differ
from shapelens.shapes.failure import OP, Failure, misspelt_operator
from shapelens.shapes.tensor import Tensor, show_shape
from shapelens.syntax.spelling import closest

_UNRANKED = (Tensor(FLOAT),)


def infer(node: Node, inputs: Sequence[Tensor | None], context: Context) -> Sequence[Tensor]:
    compute, op = rule.get(node.op), Layer(node, inputs, context)
    if compute is None:
        raise _no_rule(node)
    if (activation := node.attrs.get("activation")) in FORKS_ACTIVATIONS:
        message = f"Only a fork has the activation '{activation}'; Darknet takes relu for it"
        op.warn(Failure("unknown-enum-value", message, attribute="activation", once=True))
    for key in forks_keys(node) if node.role is Role.OPERATOR else ():
        message = f"Darknet does not read '{key}' in [{OP}]; if a fork does, its shapes may be others"
        op.warn(Failure("unknown-field", message, attribute=key, once=True))
        context.assume(f"'{key}' is assumed to change no shape")
    if node.op == "reorg" and not op.has("stride"):
        context.assume("[reorg] without a stride is assumed to do nothing, as in Darknet but not in YOLOR")
    try:
        return apply_rule(compute, op)
    except Undecided:
        return _UNRANKED


def _no_rule(node: Node) -> Failure:
    name = node.op
    meant = closest(name, (known for known in KINDS if len(known) > 4 or known == "yolo"))
    if meant and not name.startswith(meant):  # forks name their own by adding to one of Darknet's: route2
        failure = misspelt_operator(f"Darknet has no section [{name}]", meant)
        if _is_slip(node, meant):
            failure.severity = "error"
        return failure
    message = f"There is no rule for the section [{name}], so its shape is unknown"
    return Failure("unknown-operator", message, severity="information", likely=_UNRANKED, certain=_UNRANKED, once=True)


def _is_slip(node: Node, meant: str) -> bool:
    """A letter is lost or out of place, and the keys are that section's. A fork is unlikely to name a layer so."""
    lacks_one = Counter(node.op) <= Counter(meant) and len(meant) - len(node.op) <= 1
    return lacks_one and all(key in KINDS[meant].keys for key in node.attrs)


def check_sharing(owner: str, members: Sequence[Member]) -> Iterator[tuple[Node, Failure]]:
    """A convolution with `share_index` needs weights of the shape that the named layer has."""
    shapes = {node: _shape(weights) for node, weights in members}
    theirs = next((shape for node, shape in shapes.items() if node.outputs[0] == owner), ())
    for node, own in shapes.items():
        if any(map(differ, own, theirs)):
            found = f"layer {owner} has {show_shape(theirs)} and this one needs {show_shape(own)}"
            yield node, Failure("shape-mismatch", f"{OP} shares weights, but {found}", attribute="share_index")


def _shape(weights: Sequence[WeightUse]) -> tuple[Dim, ...]:
    return (weights[0].shape or ()) if weights else ()
