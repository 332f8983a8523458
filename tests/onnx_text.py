"""Models in ONNX's own syntax: one that uses most of the grammar, and a wrapper for a few nodes."""

HEADER = '<ir_version: 9, opset_import: ["" : 18]>\n'

TOUR = """\
// RUN: a line for onnx-mlir
<
  ir_version: 10,
  opset_import: ["" : 18, "my.lib" : 1],
  doc_string: "Two lines,
y = Relu(x) being the second",
  metadata_props: ["author" : "a \\"b\\""]
>
"the net" (float[N, 3, 8, 8] x, bool c, seq(float[2]) s, map(int64, float[]) m, int64[2] flat = {0, -1})
  => (float[N, ?] y, float[] "out/2")
<
  float[4, 3, 3, 3] "conv.w" = ["location" : "w.bin"],  # never opened
  string[2] words = {"a, }", "b"},
  float[4] k = {1, -2.5e-1, inf, 3.},
  float[N, 4, 4, 4] a
>
{
  ["/conv"] a = Conv <pads: ints = [1, 1, 1, 1], strides = [2, 2], auto_pad = "NOTSET"> (x, "conv.w")
  b, , inv = LayerNormalization(a, k) <epsilon: float = 1>

  # A branch sees the names around it.
  d = If(c) <
    then_branch = t () => (float[] p) { p = Relu(b) },
    else_branch: graph = e () => (q) <float two = {2}> { q = Mul(b, two) }
  >
  size = Constant <value = int64[4] named {1, 4, 2, 2}> ()
  "out/2" = Resize(d, , "", size)
  none = Optional <type = seq(float[2])> ()
  f = my.lib.Flat:fast <at = 2> (d)
  y = Reshape(f, flat)
}

<domain: "my.lib", overload: "fast", opset_import: ["" : 18]>
Flat <unused, at: int = 1> (u) => (v) {
  v = Flatten <axis: int = @at> (u)
}
"""


def model(inputs, *nodes, outputs="y", infos=""):
    lines = "".join(f"  {node}\n" for node in nodes)
    return f"{HEADER}g ({inputs}) => ({outputs}) {infos and f'<{infos}> '}{{\n{lines}}}\n"
