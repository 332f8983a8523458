from shapelens.engine.analysis import Analysis
from shapelens.ide.causes import with_causes
from shapelens.ide.drawing import dot, mermaid
from shapelens.ide.graph_view import graph_view
from shapelens.ide.index import Index
from shapelens.repair.diagnose import diagnose
from tests.commands import BAD
from tests.ide.samples import BRANCHES, CAFFE, ONNX, line_of, offset_of


def viewed(text, marked=None, limit=None):
    analysis = Analysis(text, "net").settle()
    index = Index(analysis)
    return graph_view(index, diagnose(analysis), marked and offset_of(text, marked), limit)


def test_constants_fold_into_their_consumers():
    view = viewed(ONNX, 'name: "|w"')
    boxes = {box.id: box for box in view.boxes}
    assert set(boxes) == {"input:data", "operator:conv", "operator:out", "output:out"}
    assert boxes["operator:conv"].constants == [("w", "float32[4, 3, 3, 3]")]
    assert (view.selected, view.total) == ("operator:conv", 4)


def test_a_constant_operator_folds_too():
    view = viewed("""
        <ir_version: 10, opset_import: ["" : 21]>
        g (float[2, 3] x) => (float[6] y) { flat = Constant<value_ints = [-1]>() y = Reshape(x, flat) }
    """)
    assert [box.constants for box in view.boxes if box.role == "operator"] == [[("flat", "int64[1]")]]


def test_the_path_from_a_cause_to_its_error_is_suspect():
    view = viewed(BAD)
    assert [box.name for box in view.boxes if box.problem] == ["join"]
    assert [box.name for box in view.boxes if box.suspect] == ["conv", "relu", "join"]
    assert [arrow.name for arrow in view.arrows if arrow.suspect] == ["conv", "conv"]


def test_a_cause_in_another_node_is_marked_with_the_fixes():
    analysis = Analysis(BAD, "net").settle()
    index = Index(analysis)
    error, cause = with_causes(index, diagnose(analysis))
    assert (cause.severity, cause.fixes) == ("information", error.fixes)
    assert "pad: 0" in line_of(index, index.span(cause.place)[0])
    analysis = Analysis(CAFFE.replace("kernel_size: 3", "kernel_size: 3 stride: 0"), "net").settle()
    index = Index(analysis)
    assert [found.severity for found in with_causes(index, diagnose(analysis))] == ["error"]


def test_ids_survive_an_edit_and_are_distinct():
    more = CAFFE.replace("layer {\n", 'layer { name: "new" type: "ReLU" bottom: "data" top: "r" }\nlayer {\n')
    assert {box.id for box in viewed(CAFFE).boxes} < {box.id for box in viewed(more).boxes}
    assert len({box.id for box in viewed(more.replace('"new"', '"act"')).boxes}) == 4


def test_a_large_graph_shows_the_neighbourhood():
    chain = (f'layer {{ name: "n{n}" type: "ReLU" bottom: "out" top: "out" }}\n' for n in range(100))
    view = viewed(CAFFE + "".join(chain), '"n|50"', limit=5)
    assert [box.name for box in view.boxes] == ["n48", "n49", "n50", "n51", "n52"]
    assert (view.total, len(view.arrows)) == (103, 4)


def test_the_cursor_chooses_a_subgraph():
    view = viewed(BRANCHES, '"N|eg"')
    assert (view.name, view.selected) == ("no", "operator:t")


def test_names_stay_text_in_drawings():
    view = viewed(CAFFE.replace('"act"', r'"a\"];\\N\n<b>&lt;`#"'))
    assert r'n2 [label="a\"];\\N <b>&amp;lt;`#\nReLU"];' in dot(view)
    assert 'n2["a#34;]#59;#92;N #60;b#62;#38;lt#59;#96;#35;<br>ReLU"]' in mermaid(view)
