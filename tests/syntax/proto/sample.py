"""A small schema and documents that the tests of this folder share."""

from shapelens.syntax.proto.decode import decode
from shapelens.syntax.proto.parser import ProtoSyntax
from shapelens.syntax.proto.schema import Schema

SCHEMA = Schema("""
message Model
  version: int64
  graph: Graph
  opset: Opset[]
message Opset
  domain: string
  version: int64
message Graph
  name: string
  node: Node[]
  input: Shape[]
message Node
  name: string  # What the node is called.
  input: string[]
  output: string[]
  conv: Conv
  attr: map<string, Value>
  extras: any
message Conv
  count: uint32 = 1
  pad: uint32[]
  bias: bool = true
  mode: Mode = MAX
  filler: Filler
message Filler lenient
  type: string = "constant"
  std: float
message Value
  i: int64 @value
  s: bytes @value
  shape: Shape @value
  body: Graph @value
  kind: Kind @value
  floats: float[]
message Shape
  dim: int64[]
enum Mode
  MAX=0 AVE=1
enum Kind open NONE=0
""")
STARTS = ("node", "opset", "input")

NODES = """\
node {
  name: "conv1"
  input: "data"
  conv {
    count: 3
    filler {
      type: "gaussian"
    }
    pad: 1
  }
  output: "conv1/out:0"
}
# a comment
node {
  name: "loop"
  attr {
    key: "body"
    value {
      body {
        node {
          name: "inner1"
        }
        node {
          name: "inner2"
        }
      }
    }
  }
  attr {
    key: "shape"
    value {
      shape { dim: [1, 2] }
    }
  }
}
node { name: "short" input: "a" conv { count: 1 filler { std: 1 } pad: 2 } output: "b" }
node {
  input: ["a", "b"]
  conv {
    pad: 0
  }
}
"""
FLAT = 'name: "net"\n' + NODES
NESTED = (
    "version: 3\ngraph {\n"
    + "".join("  " + line for line in NODES.splitlines(keepends=True))
    + '  name: "g"\n  input {\n    dim: 1\n  }\n}\nopset {\n  domain: ""\n}\n'
)


def flat():
    return ProtoSyntax(SCHEMA.message("Graph"), starts=STARTS)


def nested():
    return ProtoSyntax(SCHEMA.message("Model"), [("graph",)], STARTS)


def scan(syntax, text):
    blocks = list(syntax.scan(text, syntax.start))
    assert sum(block.size for block in blocks) == len(text)
    assert blocks[-1].field is None
    return blocks


def values(syntax, text):
    blocks = [block for block in scan(syntax, text) if block.field]
    return [(block.path, block.field.name, decode(block, syntax.message_at(block.path))[0]) for block in blocks]


def parse_errors(syntax, text):
    """Every parse error of syntax and schema, with offsets in the text."""
    found, pos = [], 0
    for block in scan(syntax, text):
        for parse_error in (*block.parse_errors, *decode(block, syntax.message_at(block.path))[1]):
            assert 0 <= parse_error.start <= parse_error.end <= block.size
            found.append(parse_error._replace(start=parse_error.start + pos, end=parse_error.end + pos))
        pos += block.size
    return found


def tree(field):
    children = [tree(child) for child in field.children]
    return field.name, field.size, field.value_start, field.raw, field.is_list, list(field.offsets), children


def summary(block):
    field = block.field and (block.field_start, tree(block.field))
    return block.size, block.state, block.path, block.nesting, block.parse_errors, field
