"""One edit in a function or a subgraph, against the same edit in the main graph: parsing, reading and inference."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from statistics import median
from time import process_time

from benchmarks.editing import expect
from benchmarks.graphs import ONNX, ONNX_SYNTAX, SPELLINGS, TENSORFLOW, Spelling, network
from benchmarks.report import duration, table, times
from shapelens.engine.analysis import Analysis

NODES = 2_000
_REPEATS = 7
_OPSET = "opset_import { version: 17 }\n"
_SYNTAX_HEAD = ONNX_SYNTAX.head.replace('"" : 17', '"" : 17, "local" : 1')


def _nodes(spelling: Spelling, nodes: int) -> str:
    return network(spelling._replace(head="", tail=lambda last: spelling.relu("z", last)), nodes)


def _onnx_nodes(nodes: int) -> str:
    """A function has no initializers, so the weights are nodes."""
    constant = r'  node { output: \2 op_type: "Constant" attribute { name: "value" type: TENSOR t {\1} } }'
    return re.sub(r'  initializer \{([^}]*)name: ("\w+")\s*\}', constant, _nodes(ONNX, nodes))


def onnx_function(nodes: int) -> str:
    body = _onnx_nodes(nodes)
    return (
        f'{ONNX.head}node {{ input: "t0" output: "y" op_type: "f" domain: "local" }}\n{ONNX.tail("y")}'
        'opset_import { domain: "local" version: 1 }\n'
        f'functions {{\n  name: "f" domain: "local" input: "t0" output: "z"\n{body}{_OPSET}}}\n'
    )


def onnx_branch(nodes: int) -> str:
    bodies = {"then": _onnx_nodes(nodes), "else": ONNX.relu("z", "t0")}
    branches = "".join(
        f'attribute {{ name: "{name}_branch" type: GRAPH g {{ name: "{name}"\n{body} output {{ name: "z" }} }} }}\n'
        for name, body in bodies.items()
    )
    condition = 'input { name: "c" type { tensor_type { elem_type: 9 shape {} } } }\n'
    return f'{ONNX.head}{condition}node {{ input: "c" output: "y" op_type: "If"\n{branches}}}\n{ONNX.tail("y")}'


def syntax_function(nodes: int) -> str:
    head = '<domain: "local", opset_import: ["" : 17]>\nf (t0) => (z) {\n'
    return f"{_SYNTAX_HEAD}   y = local.f (t0)\n}}\n{head}{_nodes(ONNX_SYNTAX, nodes)}}}\n"


def syntax_loop(nodes: int) -> str:
    head = "body (int64 i, bool go, float[?,?,?,?] x) => (bool on, float[?,?,?,?] z) {\n   on = Identity (go)\n"
    count = "   n = Constant <value_int: int = 3> ()\n"
    return f'{_SYNTAX_HEAD}{count}   y = Loop (n, "", t0) <body: graph = {head}{_nodes(ONNX_SYNTAX, nodes)}}}>\n}}\n'


def tensorflow_function(nodes: int) -> str:
    outputs = {"t": "z", "r": "activations"}
    body = re.sub(
        r'input: "(?!t0")(\w+)"',
        lambda match: f'input: "{match[1]}:{outputs.get(match[1][0], "output")}:0"',
        _nodes(TENSORFLOW, nodes).replace("node {", "node_def {"),
    )
    signature = 'name: "f" input_arg { name: "t0" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT }'
    return (
        f'{TENSORFLOW.head}node {{ name: "y" op: "f" input: "t0" }}\nlibrary {{\nfunction {{\n'
        f'signature {{ {signature} }}\n{body}ret {{ key: "y" value: "z:activations:0" }}\n}}\n}}\n{TENSORFLOW.tail("")}'
    )


BODIES: dict[str, tuple[Spelling, Callable[[int], str]]] = {
    "ONNX function": (ONNX, onnx_function),
    "ONNX If": (ONNX, onnx_branch),
    "ONNX syntax, function": (ONNX_SYNTAX, syntax_function),
    "ONNX syntax, Loop": (ONNX_SYNTAX, syntax_loop),
    "TensorFlow function": (TENSORFLOW, tensorflow_function),
}


def _toggle(analysis: Analysis, start: int, old: str, new: str, *, breaks: bool = False) -> float:
    seconds = []
    for before, after in [(old, new), (new, old)] * _REPEATS:
        began = process_time()
        analysis.edit(start, start + len(before), after)
        analysis.settle()
        seconds.append(process_time() - began)
        errors = any(finding.diagnostic.severity == "error" for finding in analysis.findings())
        expect(errors == (breaks and after == new), "an error only after a slip")
    return (median(seconds[::2]) + median(seconds[1::2])) / 2


def _edits(spelling: Spelling, text: str) -> list[float]:
    """Two changes of an operator in the middle, which change no shape, and a slip there."""
    analysis = Analysis(text, spelling.filename).settle()
    middle = re.compile(rf"\ba{NODES // 8}\b").search(text)
    assert middle is not None
    relu = re.compile(r"\bRelu\b").search(text, middle.start())
    assert relu is not None
    old, new = spelling.slip
    return [
        _toggle(analysis, relu.start(), "Relu", "Selu"),
        _toggle(analysis, relu.start(), "Relu", "Elu"),
        _toggle(analysis, text.index(old, middle.start()), old, new, breaks=True),
    ]


def bodies(dialects: Sequence[str]) -> None:
    rows = []
    for name, (spelling, write) in BODIES.items():
        if any(SPELLINGS[dialect] is spelling for dialect in dialects):
            pairs = zip(_edits(spelling, write(NODES)), _edits(spelling, network(spelling, NODES)), strict=True)
            rows.append([name, *(f"{times(inside / main)} ({duration(inside)})" for inside, main in pairs)])
    title = f"CPU time of an edit among {NODES:,} nodes of a body, as a multiple of that in the main graph"
    table(title, ["Body", "Same length", "Other length", "An error comes and goes"], rows)
