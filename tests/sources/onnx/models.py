"""A model with some of everything that a dump leaves out."""

from itertools import pairwise

import numpy as np
import onnx
from onnx import helper, numpy_helper, parser

SOURCE = """<ir_version: 10, opset_import: ["": 18, "local": 1], producer_name: "it's \\"me\\"">
net (float[n, 3, 8, 8] x, bool flag) => (float[n, ?] y) <int64[2] to = {0, -1}> {
  [conv] c = Conv <pads = [1, 1, 1, 1]> (x, w)
  [leak] r = LeakyRelu <alpha = 0.1> (c)
  [flat] f = Reshape(r, to)
  g = local.Twice <by = 2.5> (f)
  y = If (flag) <then_branch = a () => (float[?, ?] t) { p = MatMul(g, m) t = Relu(p) },
                 else_branch = b () => (float[?, ?] e) { e = MatMul(g, m) }>
}
<domain: "local", opset_import: ["": 18]>
Twice <by> (a) => (b) { k = Constant <value_float: float = @by> () b = Mul(a, k) }
"""
UNKNOWN_FIELD = b"\xc2\x3e\x03new"  # number 1000


def rich():
    rng, model = np.random.default_rng(0), parser.parse_model(SOURCE)
    graph = model.graph
    graph.initializer.append(numpy_helper.from_array(rng.random((4, 3, 3, 3), np.float32), "w"))
    graph.initializer.append(numpy_helper.from_array(rng.random((50, 100), np.float32), "spare"))
    for branch in graph.node[-1].attribute:
        branch.g.initializer.append(helper.make_tensor("m", 1, (256, 40), rng.random(10240)))
    for holder in (model, graph, graph.node[0], graph.initializer[1], graph.input[0], model.functions[0]):
        holder.doc_string = "words"
        holder.metadata_props.add(key="trace", value="net.py:17")
        holder.MergeFromString(UNKNOWN_FIELD)
    graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"
    return model


def odd():
    """Names and values that are hard to print. It is no sound network."""
    names = ["float", "a b", "ü/1:0", 'q"\\', "x, float[1] y", "f(x) {", "line\nbreak", "#", "0", "inf", "a) => (b"]
    nodes = [helper.make_node("Relu", [a], [b], name=b) for a, b in pairwise(names)]
    values = {
        "f": [1e-5, -0.0, float("inf"), 3.0, 1 / 3],
        "i": [-(2**63), 2**63 - 1],
        "s": b"\xff\x01'",
        "long": b"v" * 5000,
        "t": [numpy_helper.from_array(np.array([1, 2], kind)) for kind in "?bBhHiIqQefdFD"],
        "tp": helper.make_sequence_type_proto(helper.make_tensor_type_proto(1, ["a b", None, -1])),
        "words": helper.make_tensor("named", 8, [2], [b"a,b", b"}"]),
        "g": helper.make_graph([], "odd name", [], [helper.make_empty_tensor_value_info("0")]),
    }
    nodes.append(helper.make_node("My-Op", ["0", "", ""], ["", "z"], domain="a.b-c", **values))
    nodes[-1].attribute.append(helper.make_attribute("none", [], attr_type=onnx.AttributeProto.INTS))
    few = numpy_helper.from_array(np.ones(2, np.float32), "thin")
    sparse = helper.make_sparse_tensor(few, numpy_helper.from_array(np.arange(2)), [3, 4])
    nodes.append(helper.make_node("Constant", [], ["dense"], sparse_value=sparse))
    ends = [[helper.make_tensor_value_info(name, 1, ["floor(h/2)", 2])] for name in (names[0], names[-1])]
    weights = [helper.make_tensor("counts", 7, [9000], range(-5, 8995)), helper.make_tensor("empty", 1, [0], [])]
    graph = helper.make_graph(nodes, "", *ends, weights, sparse_initializer=[sparse])
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid("a.b-c", 1)])


def small():
    model = odd()
    del model.graph.initializer[0]
    model.graph.node[-2].attribute[3].s = b"short"
    return model.SerializeToString()
