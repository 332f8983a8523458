import pytest

from shapelens.graph.uses import Contraction, DimsUse, NumberUse, PadUse, WindowUse
from tests.dialects.migraphx.programs import FILE, declared, printed, program, said, tensor
from tests.drawn import analyse, edited, rewritten_text

IMAGE = ["1,3,8,8", "4,3,3,3"]


def site(text, name="y"):
    analysis = analyse(text, FILE)
    return analysis, analysis.site(next(cell for cell in analysis.scope.cells.values() if cell.node.name == name))


def rewritten(text, kind, value, name="y"):
    analysis, found = site(text, name)
    return rewritten_text(analysis, found, kind, value)


@pytest.mark.parametrize(
    ("before", "change", "after", "lens"),
    [
        ("convolution[padding={0,0}]", {"pads": ((1, 1), (1, 1))}, "convolution[padding={1,1}]", (8, 8)),
        ("convolution[padding={0,0}]", {"pads": ((0, 1), (0, 2))}, "convolution[padding={0, 0, 1, 2}]", (7, 8)),
        ("convolution[padding={0,0,0,0}]", {"pads": ((1, 1), (0, 0))}, "convolution[padding={1,0,1,0}]", (8, 6)),
        ("convolution", {"stride": (2, 2)}, "convolution[stride={2, 2}]", (3, 3)),
        ("convolution[stride={0,0}]", {"stride": (1, 1)}, "convolution[stride={1,1}]", (6, 6)),
        ("convolution[stride={2}]", {}, "convolution[stride={2, 2}]", (3, 3)),
        ("pooling[stride={3,3}]", {"rounding": "ceil"}, "pooling[stride={3,3},ceil_mode=1]", (4, 4)),
        ("pooling[]", {"kernel": (2, 3), "dilation": (2, 1)}, "pooling[lengths={2, 3},dilations={2, 1}]", (6, 6)),
    ],
)
def test_windows(before, change, after, lens):
    inputs = IMAGE[:1] if "pooling" in before else IMAGE
    text = rewritten(program(before, *inputs), WindowUse, change)
    assert text == program(after, *inputs)
    assert tensor(text).shape[2:] == lens


def test_a_kernel_is_written_in_the_weights():
    text = rewritten(program("convolution", *IMAGE), WindowUse, {"kernel": (5, 5)})
    assert text == program("convolution", "1,3,8,8", "4,3,5,5")


@pytest.mark.parametrize(
    ("op", "change"),
    [
        ("convolution", {"padding": "same"}),
        ("convolution", {"rounding": "ceil"}),
        ("convolution_backwards", {"pads": ((0, 1), (0, 1))}),
        ("convolution_backwards", {"output_padding": (1, 1)}),
    ],
)
def test_what_cannot_be_said(op, change):
    assert rewritten(program(op, *IMAGE), WindowUse, change) is None


@pytest.mark.parametrize(
    ("before", "kind", "value", "after"),
    [
        ("pad[pads={0,0,0,0}]", PadUse, ((0, 0), (1, 2)), "pad[pads={0,1,0,2}]"),
        ("reshape[dims={7}]", DimsUse, (3, -1), "reshape[dims={3, -1}]"),
        ("transpose[dims={0,1}]", DimsUse, (1, 0), "transpose[dims={1,0}]"),
        ("multibroadcast[out_lens={2,4}]", DimsUse, (2, 3), "multibroadcast[out_lens={2,3}]"),
        ("flatten[axis=4]", NumberUse, 1, "flatten[axis=1]"),
        ("concat[axis=4]", NumberUse, 1, "concat[axis=1]"),
    ],
)
def test_other_uses(before, kind, value, after):
    text = rewritten(program(before, "2,3"), kind, value)
    assert (text, said(text)) == (program(after, "2,3"), [])


def test_declared_shapes():
    assert rewritten(program("relu", "2,3:1,2"), DimsUse, (4, 5), "a") == program("relu", "4,5:1,4")
    assert rewritten(program("relu", "1..4,3"), DimsUse, (None, 5), "a") == program("relu", "1..4,5")
    assert rewritten(f"y = @literal{{1, 2}} -> {printed('2')}", DimsUse, (3,)) is None


@pytest.mark.parametrize(
    ("given", "before", "after"),
    [
        ("2,3", " # note", " -> float_type, {2, 3}, {3, 1} # note"),
        ("2,3", " -> half_type,{2,4},{4,1}: 1ms, 2%", " -> float_type,{2,3},{3,1}: 1ms, 2%"),
        ("1..4,3", " -> dynamic, float_type, {[1..2], 3}", " -> dynamic, float_type, {[1..4], 3}"),
        ("1..4", " -> float_type, {4}, {1}", " -> dynamic, float_type, {[ 1, 4, {} ]}"),
    ],
)
def test_refresh(given, before, after):
    head = program("relu", given).rstrip()
    analysis, found = site(head + before)
    edits = analysis.dialect.refresh(found.record(0), declared(given), found.text(found.node.at.block))
    assert edited(analysis, edits) == head + after
    assert said(head + after) == []


@pytest.mark.parametrize(
    ("op", "inputs", "factors"),
    [
        ("convolution", IMAGE, (144, 3, 3, 3)),
        ("quant_convolution", IMAGE, (144, 3, 3, 3)),
        ("convolution_backwards", ["1,4,8,8", "4,3,3,3"], (256, 3, 3, 3)),
        ("dot", ["2,3", "3,4"], (8, 3)),
        ("rnn[hidden_size=4]", ["5,2,3", "1,4,3", "1,4,4"], (5, 2, 28)),
    ],
)
def test_multiply_adds(op, inputs, factors):
    _, found = site(program(op, *inputs))
    assert [use.factors for use in found.uses if isinstance(use, Contraction)] == [factors]


def test_spell():
    analysis, found = site(program("relu", "2"), "a")
    marks = [mark for mark in analysis.dialect.marks(found.node) if mark.kind in ("output", "mention")]
    text = edited(analysis, [analysis.dialect.spell("in:0", mark, "") for mark in marks])
    assert text.startswith("in:0 = @param:in:0 ->")
    assert [name for name in ("", "a,b", "a(", "a->b", "#a") if analysis.dialect.spell(name, marks[0], "")] == []


@pytest.mark.parametrize(
    ("line", "kind", "word", "offered"),
    [
        ("y = |", "operator", "", None),
        ("y = con|vo(a)", "operator", "convo", None),
        ("y = add(a,main:@|", "tensor", "main:@", None),
        ("y = topk[k=2,|", "attribute", "", ["axis", "largest"]),
        ("y = topk[a|x,k=2](a)", "attribute", "ax", ["axis", "largest"]),
        ("y = pooling[mode=m|", "value", "m", ["average", "max", "lpnorm"]),
        ("y = pointwise(a), [|", "value", "", ["m"]),
        ("y = relu(a) -> flo|", "value", "flo", None),
        ("y = squeeze[axes={1,|", None, None, None),
        ("y|", None, None, None),
    ],
)
def test_spot(line, kind, word, offered):
    analysis = analyse('module: "main"\nmodule: "m"\n', FILE)
    text = "\n" + line.replace("|", "")
    spot = analysis.dialect.spot(analysis.document.blocks[0], text, line.index("|") + 1, analysis.environment)
    assert ((spot.kind, text[spot.start : spot.end]) if spot else (None, None)) == (kind, word)
    assert offered is None or [one.text for one in spot.words] == offered
