"""How many multiply-adds an instruction takes."""

from shapelens.dialects.migraphx.settings import CONVOLUTIONS, TRANSPOSED
from shapelens.graph.site import Site, inputs_of
from shapelens.shapes.dims import add
from shapelens.shapes.tensor import Shape


def multiply_adds(site: Site) -> Shape | None:
    op = site.node.op
    x, w, recurrent = inputs_of(site, 3)
    if op in CONVOLUTIONS:
        return (x if op in TRANSPOSED else site.outputs[0]).size, *(w.shape or (None, None))[1:]
    if op in ("dot", "quant_dot"):
        return site.outputs[0].size, x.dim(-1)
    return (x.dim(0), x.dim(1), add(w.size, recurrent.size)) if op in ("rnn", "gru", "lstm") else None
