"""Every diagnostic code. `shapelens explain`, docs/diagnostics.md, SARIF's rules and the settings all read this."""

from __future__ import annotations

from typing import NamedTuple


class Code(NamedTuple):
    """`example` is a file as a patch: the lines with "-" give the diagnostic, and those with "+" mend it."""

    summary: str
    meaning: str
    fix: str
    example: str = ""
    options: str = ""  # of `shapelens check`
    copies: int = 1  # how often its last line must be written

    def version(self, *, mended: bool) -> str:
        other = "-" if mended else "+"
        lines = [f"{line[2:]}\n" for line in self.example.splitlines() if line[0] != other]
        return "".join(lines[:-1] + lines[-1:] * self.copies)


def _input(dims: str, sign: str = " ") -> str:
    return f'{sign} layer {{ name: "in" type: "Input" top: "x" input_param {{ shape {{ dim: [{dims}] }} }} }}\n'


_INPUT = _input("1, 3, 8, 8")


def _changed(form: str, wrong: str, right: str) -> str:
    """A line in two versions, which differ at the `@`."""
    return f"- {form.replace('@', wrong)}\n+ {form.replace('@', right)}\n"


def _conv(wrong: str, right: str) -> str:
    head = '  layer { name: "conv" type: "Convolution" bottom: "x" top: "conv"\n'
    return _INPUT + head + _changed("  convolution_param { @ } }", wrong, right)


def _layer(form: str, wrong: str, right: str) -> str:
    return _INPUT + _changed(f"layer {{ {form} }}", wrong, right)


def _textual(inputs: str, outputs: str = "y") -> str:
    return f'  <ir_version: 8, opset_import: ["" : 17]>\n  net ({inputs}) => ({outputs}) {{\n'


_JOIN = '  layer { name: "join" type: "Concat" bottom: "x" bottom: "conv" top: "join" }\n'
_PROGRAM = "  x = @param:x -> float_type, {2, 3}, {3, 1}\n"
_ONNX = '  input { name: "x" type { tensor_type { elem_type: 1 shape { dim { dim_value: 4 } } } } }\n'
_RELU = 'node { op_type: "Relu" input: "x" output: "y" }'

CODES = {
    "contract-violation": Code(
        "A graph breaks its contract in `shapelens.yaml`.",
        "The message has a size that shows it. What can be neither proved nor refuted is a warning.",
        "Mend the node that refuses the size, or narrow the contract.",
    ),
    "cycle": Code(
        "Nodes, or functions, depend on each other in a ring.",
        "No order can run them, so the shapes on the ring and after it are unknown.",
        "Point one input of the ring at a tensor from before it.",
        '  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }\n'
        + _changed('node { name: "a" op: "Relu" input: "@" attr { key: "T" value { type: DT_FLOAT } } }', "b", "x")
        + '  node { name: "b" op: "Relu" input: "a" attr { key: "T" value { type: DT_FLOAT } } }\n',
    ),
    "duplicate-field": Code(
        "A field that takes one value is given twice.",
        "This includes two fields that exclude each other. Protobuf's parser refuses the file.",
        "Keep the one that you mean.",
        _conv("num_output: 4 kernel_size: 3 num_output: 8", "num_output: 8 kernel_size: 3"),
    ),
    "duplicate-name": Code(
        "Two nodes define the same name.",
        "What reads the name could mean either. In Caffe only a layer that works in place may write a blob again.",
        "Rename one of them, and its uses.",
        _ONNX + f"  {_RELU}\n" + _changed('node { op_type: "Tanh" input: "x" output: "@" }', "y", "z"),
    ),
    "empty-file": Code(
        "A file holds nothing, or only comments.",
        "A warning, since an export or a copy that failed leaves such a file, and there is nothing to check.",
        "Write the graph again, or delete the file.",
        "  # The deployed network.\n" + _input("1, 3, 8, 8", "+"),
    ),
    "ensemble-mismatch": Code(
        "A Triton ensemble disagrees with a model that it calls.",
        "The member lacks a tensor or a version, takes smaller batches, or has another type or shape.",
        "Change the ensemble, or else the member's config.",
    ),
    "fragile-branches": Code(
        "Two branches that are joined agree only at some input sizes.",
        "A hint. A pool and a convolution round in different ways, so the join fails when the input changes.",
        "Give both the same window, or leave it if the input size is fixed.",
        _INPUT
        + '  layer { name: "conv" type: "Convolution" bottom: "x" top: "conv"\n'
        + "    convolution_param { num_output: 4 kernel_size: 3 stride: 2 pad: 1 } }\n"
        + '  layer { name: "pool" type: "Pooling" bottom: "x" top: "pool"\n'
        + _changed("  pooling_param { @ stride: 2 } }", "kernel_size: 3", "kernel_size: 2")
        + _JOIN.replace('"x"', '"pool"'),
    ),
    "frozen-dim": Code(
        "A dim is declared free, but a constant or a record leaves it one size.",
        "A warning. The graph runs at the size that it was traced at, and fails at the size that the message names. "
        "The first related place is what freezes the dim.",
        "Make the constant follow the input, or refresh the record. If trained weights pin the size, declare it.",
        _textual("float[batch, 2, 4] x")
        + _changed("  flat = Constant<value_ints = [@, 8]>()", "1", "-1")
        + "    y = Reshape(x, flat)\n  }\n",
    ),
    "input-mismatch": Code(
        "A given input differs from what the file declares.",
        "For an input of the graph, it is reported only with `--strict-type` or `--strict-lens`. For any other tensor, "
        "it is reported whenever the given shape cannot be the one that the graph makes.",
        "Change the file or the `--input`, or leave out the flag.",
        _input("1, 3, 8, 8", "-") + _input("4, 3, 8, 8", "+"),
        options="--input x=4,3,8,8 --strict-lens",
    ),
    "internal-error": Code(
        "shapelens has a bug, and could not check this node.",
        "Your graph may be sound. The node's outputs are unknown, and the rest of the file is still checked.",
        "Report the message with the node. Meanwhile a custom rule for its operator restores the shapes.",
    ),
    "invalid-attribute": Code(
        "An operator cannot work with the value of an attribute.",
        "Examples are a stride of 0, an axis that the input lacks, or a list of the wrong length.",
        "Give a value in the range that the message names.",
        _conv("num_output: 4 kernel_size: 3 stride: 0", "num_output: 4 kernel_size: 3 stride: 1"),
    ),
    "invalid-config": Code(
        "Triton refuses this config, whatever the model.",
        "It is a warning where another release of Triton, or another layout of the folders, may take it.",
        "The message names the rule.",
        _changed("max_batch_size: @", "-1", "0"),
        "--dialect triton",
    ),
    "invalid-graph": Code(
        "The graph breaks a rule of its format.",
        "Examples are an ONNX model without an opset, or a Caffe layer that works in place and cannot.",
        "Add or change what the message names.",
        "  ir_version: 8\n+ opset_import { version: 17 }\n  graph {\n  " + _ONNX + f"    {_RELU}\n  }}\n",
    ),
    "invalid-input": Code(
        "An operator cannot work with one of its inputs.",
        "The input is left out, is of the wrong kind, or is a constant whose values make no sense there.",
        "Mend the input, or the constant that feeds it.",
        _ONNX
        + _changed('initializer { name: "axes" data_type: 7 dims: 1 int64_data: @ }', "3", "0")
        + '  node { op_type: "Unsqueeze" input: "x" input: "axes" output: "y" }\n',
    ),
    "invalid-value": Code(
        "A field cannot hold the value that is written.",
        "It is of another kind than the field's, such as a fraction for an integer, or it is out of range.",
        "Write a value of the field's type.",
        _conv("num_output: 4.0 kernel_size: 3", "num_output: 4 kernel_size: 3"),
    ),
    "limit-exceeded": Code(
        "A tensor or a graph is past a limit.",
        "The limit is the framework's, such as Caffe's 2^31 - 1 elements in a blob, or our own, such as rank 64.",
        "Look for a mistyped size, or make the batch smaller.",
        _input("256, 3, 2240, 2240", "-") + _input("256, 3, 224, 224", "+"),
    ),
    "missing-attribute": Code(
        "An operator lacks an attribute that has no default.",
        "Without it the framework cannot set the node up.",
        "Add the attribute.",
        _conv("kernel_size: 3", "num_output: 4 kernel_size: 3"),
    ),
    "missing-file": Code(
        "A file or folder that a Triton config needs is not there.",
        "It is an error only where the files around it show that the repository is complete.",
        "Add or rename the file, or correct its name in the config.",
    ),
    "model-mismatch": Code(
        "A Triton config disagrees with the ONNX model that it serves.",
        "A name, a type, a shape or the number of inputs differs, so the model does not load.",
        "Write what the model has, or export the model again.",
    ),
    "not-checked": Code(
        "A part of a Triton config could not be checked.",
        "The model is absent or a Git LFS pointer, a member is elsewhere, or a value is a placeholder.",
        "Check the repository as it is deployed.",
    ),
    "opencv-graph": Code(
        "A TensorFlow file is taken for a network of OpenCV's dnn module, and only its text is checked.",
        "One of OpenCV's own layers shows it. Such a file leaves weights and types to another, so what TensorFlow "
        "would refuse in it is no error.",
        "If the graph is for TensorFlow, remove that layer. Otherwise nothing is wrong.",
        '  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }\n'
        '- node { name: "found" op: "DetectionOutput" input: "x" }\n'
        '+ node { name: "found" op: "Relu" input: "x" attr { key: "T" value { type: DT_FLOAT } } }\n',
    ),
    "rank-mismatch": Code(
        "An input has too many axes, or too few.",
        "Often a flatten, a squeeze or a missing batch axis lies upstream.",
        "Mend the shape where it is made, or reshape it first.",
        _input("3, 8, 8", "-")
        + _input("1, 3, 8, 8", "+")
        + '  layer { name: "pool" type: "Pooling" bottom: "x" top: "pool" pooling_param { kernel_size: 2 } }\n',
    ),
    "recorded-shape": Code(
        "A type or shape that the file records contradicts the inferred one.",
        "Either the record is out of date, or the node is wrong. `--ignore-declared` sets all records aside.",
        "Refresh the record, or mend the node.",
        _PROGRAM + "- y = relu(x) -> float_type, {2, 4}, {4, 1}\n+ y = relu(x) -> float_type, {2, 3}, {3, 1}\n",
    ),
    "refused-size": Code(
        "A Triton config allows a size that its model refuses.",
        "The model loads, and a request with that batch or those dims fails at the node that is named.",
        "Allow only sizes that work, or free the model with `shapelens resize`.",
    ),
    "shape-mismatch": Code(
        "Sizes that must fit each other do not.",
        "The mistake is often well before the node that fails. The related places show where each size comes from.",
        "Change the setting that made the sizes part.",
        _conv("num_output: 4 kernel_size: 3 pad: 0", "num_output: 4 kernel_size: 3 pad: 1") + _JOIN,
    ),
    "size-conflict": Code(
        "No size of the inputs meets the needs of all nodes.",
        "Each node would work at some size, but they exclude each other. The related places show the other nodes.",
        "Change one of the nodes.",
        _textual("float[length] x", "a, y")
        + _changed("  four = Constant<value_ints = [@]>()", "4", "-1")
        + _changed("  rows = Constant<value_ints = [-1, @]>()", "3", "1")
        + "    a = Reshape(x, four)\n    y = Reshape(x, rows)\n  }\n",
    ),
    "size-requirement": Code(
        "A free dim must be a multiple, has a limit, or must match another.",
        "A hint, at the node that first needs it. Sound networks have these; `shapelens sizes` lists them all.",
        "Pad or cut the inputs to such a size. A contract in `shapelens.yaml` checks the sizes that you need.",
        _textual("float[length] x")
        + _changed("  rows = Constant<value_ints = [-1, @]>()", "4", "1")
        + "    y = Reshape(x, rows)\n  }\n",
    ),
    "stale-index": Code(
        "An edit made an index name another layer than before.",
        "A warning in the editor, for YOLO and Darknet, after a layer is inserted or deleted. It goes when the index "
        "is changed, the edit is undone or the file is closed.",
        "Take the quick fix, which renumbers every such index and the index comments.",
    ),
    "stride-exceeds-kernel": Code(
        "A window steps further than it reaches.",
        "A hint. The rows between two windows are never read. A 1x1 window with stride 2 is usual, and gets no hint.",
        "Make the kernel at least as large as the stride.",
        _conv("num_output: 4 kernel_size: 2 stride: 4", "num_output: 4 kernel_size: 4 stride: 4"),
    ),
    "syntax-error": Code(
        "The text cannot be parsed.",
        "The damage ends at the next node, so the rest of the file is still checked.",
        "Add the missing bracket or quote, or remove the stray text.",
        _conv("num_output 4 kernel_size: 3", "num_output: 4 kernel_size: 3"),
    ),
    "too-many": Code(
        "A file has more diagnostics than are shown.",
        "The limit is 500, and errors are kept first. This note has no severity to set.",
        "Mend those that are shown, or turn off a code that floods the report.",
        _INPUT + _changed('layer { type: "@" bottom: "x" top: "x" }', "Relu", "ReLU"),
        copies=501,
    ),
    "type-mismatch": Code(
        "An input has an element type that the operator does not take.",
        "This includes two inputs that must have one type and do not.",
        "Cast the input, or declare it with the right type.",
        _ONNX
        + _changed('initializer { name: "one" @ }', "data_type: 7 int64_data: 1", "data_type: 1 float_data: 1")
        + '  node { op_type: "Add" input: "x" input: "one" output: "y" }\n',
    ),
    "undefined-name": Code(
        "An input names a tensor that nothing defines.",
        "It is misspelt, its node was removed or has fewer outputs, or in Caffe its layer belongs to another phase.",
        "Correct the name, or add its producer.",
        _layer('name: "relu" type: "ReLU" bottom: "@" top: "y"', "data", "x"),
    ),
    "unknown-attribute": Code(
        "An operator has no attribute of this name.",
        "If it is a misspelling, the default applies in place of your value, or the framework refuses the node.",
        "Correct the name, or remove the attribute.",
        _ONNX
        + '  node { op_type: "Softmax" input: "x" output: "y"\n'
        + _changed('  attribute { name: "@" i: 0 type: INT } }', "axes", "axis"),
    ),
    "unknown-enum-value": Code(
        "A field has a name that is not among its choices.",
        "It is only a warning where forks of the framework add choices.",
        "Write one of the names that the message gives.",
        _layer('type: "Pooling" bottom: "x" top: "y" pooling_param { pool: @ kernel_size: 2 }', "AVG", "AVE"),
    ),
    "unknown-field": Code(
        "A message has no field of this name.",
        "It is a warning in Caffe and GE, whose forks and releases add fields, and an error elsewhere.",
        "Correct the name. For a fork's field, silence the code with a comment or in `shapelens.yaml`.",
        _conv("num_output: 4 kernel_size: 3 padd: 1", "num_output: 4 kernel_size: 3 pad: 1"),
    ),
    "unknown-operator": Code(
        "There is no rule for an operator.",
        "Its outputs are unknown, and nothing after it complains. It is a warning if the name looks misspelt, and an "
        "error if a standard ONNX domain lacks it, or if a Darknet section has only lost or moved a letter.",
        "Correct the name, or give it a rule under `operators` in `shapelens.yaml`.",
        _layer('name: "relu" type: "@" bottom: "x" top: "y"', "Relu", "ReLU"),
    ),
    "unread-input": Code(
        "The last rows of an input are never read.",
        "A hint. The window rounds down, and loses more than two rows or more than a tenth of them.",
        "Change the pad, the kernel or the input size so that the last window ends at the edge.",
        _conv("num_output: 4 kernel_size: 3 stride: 3", "num_output: 4 kernel_size: 3 stride: 3 pad: 1"),
    ),
    "unreadable-weights": Code(
        "A `.caffemodel` could not be read, so the net is not checked against it.",
        "An error if you named the file, and a note if it was only found beside the net.",
        "Fetch the file again. For a Git LFS pointer, run `git lfs pull`.",
    ),
    "untrained-layer": Code(
        "The `.caffemodel` has nothing under the name of a layer that learns.",
        "A hint. Caffe loads the net and leaves this layer as its fillers made it, which is right for fine-tuning.",
        "Give the layer the name that it was trained under.",
    ),
    "unused-node": Code(
        "Nothing reads a node's outputs, and they are not the graph's.",
        "A warning in YOLO and Darknet, where it mostly means that a layer was inserted and the indices after it were "
        "not renumbered. Elsewhere a hint, once for a dead chain, in a graph that names its results and has no error. "
        "Inputs, constants and operators with effects get none, nor do Caffe and TensorFlow, where ends are results.",
        "Renumber the stale indices, which one fix does. Otherwise read the node, or delete it.",
        _textual("float[4] x") + "    a = Relu(x)\n" + _changed("  y = Neg(@)", "x", "a") + "  }\n",
    ),
    "used-before-definition": Code(
        "A tensor is used above the node that defines it.",
        "Caffe, ONNX and MIGraphX run their nodes in the order of the file.",
        "Move the producer up.",
        _ONNX + f'+ {_RELU}\n  node {{ op_type: "Tanh" input: "y" output: "z" }}\n- {_RELU}\n',
    ),
    "weights-mismatch": Code(
        "A `.caffemodel` holds other blobs than a layer implies.",
        "Caffe refuses to load it. It is a warning if the file was only found beside the net.",
        "Change the setting or the input size back, or rename the layer to train it anew.",
    ),
    "window-in-padding": Code(
        "A window lies wholly in the padding.",
        "A hint. The border of the output then sees nothing of the input.",
        "Make the pad smaller than the kernel.",
        _conv("num_output: 4 kernel_size: 1 pad: 1", "num_output: 4 kernel_size: 1 pad: 0"),
    ),
    "window-too-large": Code(
        "A kernel is larger than its padded input.",
        "Usually the input is too small for the strides before this node. `shapelens sizes` tells which sizes work.",
        "Give a larger input, pad more, or make the kernel or an earlier stride smaller.",
        _conv("num_output: 4 kernel_size: 11", "num_output: 4 kernel_size: 7"),
    ),
    "wrong-arity": Code(
        "A node has too many inputs or outputs, or too few.",
        "The message gives the numbers that its operator takes.",
        "Add or remove one.",
        _layer('name: "sum" type: "Eltwise" @ top: "sum"', 'bottom: "x"', 'bottom: "x" bottom: "x"'),
    ),
}
GRADED = tuple(code for code in CODES if code != "too-many")  # those whose severity may be set
