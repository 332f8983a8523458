"""`summary` by module."""

from onnx import helper, parser

from tests.commands import run, write


def stack(widths, name="/encoder/layer.{}/dense/MatMul"):
    sizes = list(zip([4, *widths], widths, strict=False))
    text = f'<ir_version: 10, opset_import: ["": 18]> g (float[batch_size, 4] t0) => (float[?, ?] t{len(widths)}) {{'
    text += "".join(f'["{name.format(i)}"] t{i + 1} = MatMul(t{i}, w{i})\n' for i in range(len(widths)))
    model = parser.parse_model(text + "}")
    for i, (rows, columns) in enumerate(sizes):
        model.graph.initializer.append(helper.make_tensor(f"w{i}", 1, (rows, columns), [0.5] * rows * columns))
    return model


def summary(model, *flags):
    write({"m.onnx": model.SerializeToString()})
    return [" ".join(line.split()) for line in run("summary", "m.onnx", *flags).out.splitlines()]


def test_like_modules_are_counted_and_weights_go_to_their_readers():
    lines = summary(stack([4, 4, 4, 2]))
    assert lines[1:6] == [
        "encoder [b, 2] 56 56*b",
        "layer.0-2 (x3) [b, 4] 16 16*b",
        "dense [b, 4] 16 16*b",
        "layer.3 [b, 2] 8 8*b",
        "dense [b, 2] 8 8*b",
    ]
    assert "b = batch_size." in lines
    assert any(line.startswith("/encoder/layer.1/dense/MatMul") for line in summary(stack([4, 4]), "--full"))


def test_metadata_comes_before_names():
    model = stack([4, 4])
    for i, node in enumerate(model.graph.node):
        helper.set_metadata_props(node, {"pkg.torch.onnx.name_scopes": f"['', 'blocks', 'blocks.{i}', 'mm']"})
    assert summary(model)[1:3] == ["blocks [b, 4] 32 32*b", "0-1 (x2) [b, 4] 16 16*b"]


def test_a_long_table_ends_with_the_sum_of_the_rest():
    lines = summary(stack([4] * 50, "m{}x/MatMul"))
    assert lines[40:42] == ["11 more 176 176*b", ""]


def test_without_modules_a_long_graph_is_grouped_by_operator():
    assert summary(stack([4] * 50, "n{}"))[1] == "(MatMul) [b, 4] 800 800*b"
