import random
import re
from pathlib import Path

import onnx.parser
import onnx.printer
import pytest

from shapelens.engine.listing import tensors
from tests.drawn import analyse, check, edited, errors, shapes
from tests.incremental import assert_incremental
from tests.onnx_text import TOUR, model

EXAMPLES = Path(__file__).parents[4] / "examples" / "onnx"
ONE_LINE = " ".join(re.sub(r"(#|//).*", "", TOUR).split())


def everything(text):
    analysis = analyse(text)
    return {(t.graph, t.name): t.tensor for t in tensors(analysis)}, [f.diagnostic.code for f in analysis.findings()]


def test_the_tour():
    check(TOUR)
    found = shapes(TOUR)
    assert (found["y"], found["out/2"], found["c"]) == ("float32[4 * N, 16]", "float32[1, 4, 2, 2]", "bool[]")


@pytest.mark.parametrize(
    "text",
    ["\ufeff" + TOUR, TOUR.replace("\n", "\r\n"), TOUR.replace("\n", "\r"), TOUR.replace("  ", "\t"), ONE_LINE],
    ids=["bom", "crlf", "cr", "tabs", "one line"],
)
def test_how_it_is_saved_changes_nothing(text):
    assert everything(text) == everything(TOUR)


def random_model(rng):
    def name(index):
        return ["t{}", '"/n.{}/out"', '"a \\"{}\\""'][index % 3].format(index)

    nodes = []
    for i in range(6):
        k, s, p = rng.randint(1, 3), rng.randint(1, 2), rng.randint(0, 1)
        nodes += rng.choice(
            [
                [f"{name(i + 1)} = MaxPool <kernel_shape = [{k}, 2], strides = [{s}, 1], pads = [{p}, 0, 0, 1]> (@)"],
                [f"c{i} = Constant <value = float[4] {{1, 1, {s}, 1.5}}> ()", f"{name(i + 1)} = Resize (@, , c{i})"],
                [f"c{i} = Constant <value_ints = [0, {k}, {s}, -1]> ()", f"{name(i + 1)} = Reshape (@, c{i})"],
                [f"[n{i}] {name(i + 1)} = Concat (@, @) <axis = {rng.randint(-5, 3)}>"],
            ]
        )
        nodes[-1] = nodes[-1].replace("@", name(i))
    return model(f"float[{rng.choice('N2?')}, 6, 12, 12] t0", *nodes, outputs=f"float[] {name(6)}")


@pytest.mark.parametrize("seed", range(25))
def test_both_forms_of_a_model_say_the_same(seed):
    text = random_model(random.Random(seed)) if seed else TOUR.partition("\n")[2]
    parsed = onnx.parser.parse_model(text)
    assert everything(text) == everything(str(parsed)) == everything(onnx.printer.to_text(parsed))


def test_one_missing_bracket_or_quote_is_one_error_and_spares_the_other_nodes():
    text = model(
        "float[2, 3] x, bool c",
        '["first"] "a.0" = Pad <mode = "edge"> (x, "p.0")',
        "b = Transpose <perm: ints = [1, 0]> (x)",
        "k = Constant <value = int64[2] {3, 2}> ()",
        "d = If (c) <then_branch: graph = t () => (float[] r) {\n r = Relu (x)\n}, else_branch: graph = e () => (s) {"
        "\n s = Neg (x)\n}>",
        "y = Concat <axis = 0> (x, x)",
        outputs="float[4, 3] y",
        infos='int64[4] "p.0" = {0, 1, 0, 1}, float[3, 2] b',
    )
    check(text)
    first_node = text.index('["first"]')
    for match in re.finditer(r'[][(){}<>"]', text):
        broken = text[: match.start()] + text[match.end() :]
        assert [d.code for d in errors(analyse(broken, "m.onnxtxt"))] == ["syntax-error"], broken
        if first_node <= match.start() < text.index("y = Concat"):
            assert shapes(broken)["y"] == "float32[4, 3]", broken


def test_errors_point_at_their_part():
    check("""
        <ir_version: 9, opset_import: ["" : 18]>
        g (float[2, 3] x) => (float[2, 3] y) <int64[2] s = {1}> {
                            # ^^^^^^^^^^^ error: recorded-shape
                                            # ^^^^^^^^ error: invalid-attribute
          y = Transpose (x)
          a = LeakyRelu <alpha = 1> (x)
                       # ^^^^^^^^^ error: invalid-attribute
          b = Transpose <perm = [1, 0.0]> (x)
                       # ^^^^^^^^^^^^^^^ error: invalid-attribute
          c = Transpose <perm = []> (x)
                       # ^^^^^^^^^ error: invalid-attribute
          d = Add (x, "no such")
                    # ^^^^^^^^^ error: undefined-name
        }
    """)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("text", [TOUR, ONE_LINE], ids=["lines", "one line"])
def test_incremental(text, seed):
    assert_incremental(text, "m.onnxtxt", seed=seed, steps=80)


def test_the_examples():
    sound, broken = ((EXAMPLES / f"{name}.onnxtxt").read_text() for name in ("attention", "inception-broken"))
    check(sound)
    assert shapes(sound)["scores"] == "float32[batch, 4, sequence, sequence]"
    analysis = analyse(broken)
    (error,) = errors(analysis)
    assert "MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x)" in edited(analysis, error.fixes[0].edits)
