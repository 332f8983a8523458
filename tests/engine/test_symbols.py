import pytest

from shapelens.shapes.dims import symbol
from tests.drawn import analyse, check


def graph(inputs, nodes=""):
    return f'<ir_version: 8, opset_import: ["" : 17]>\ng ({inputs}) => () {{\n{nodes}\n}}\n'


def first_dim(analysis, name):
    return analysis.scope.wiring.writers[name][0].state.output(0).dim(0)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ('float[?] "a.b"', {"a.b": "a_b_0"}),
        ('float[?] "a.b", float[?] a_b', {"a.b": "a_b_0_2", "a_b": "a_b_0"}),
        ("float[?] a, float[a_0] b", {"a": "a_0_2"}),
        ("float[?] a, float[a_0, a_0_2] b", {"a": "a_0_3"}),
    ],
)
def test_unnamed_dims_get_symbols_of_their_own(inputs, expected):
    analysis = analyse(graph(inputs))
    assert [first_dim(analysis, name) for name in expected] == [symbol(name, True) for name in expected.values()]


def test_sizes_that_depend_on_data_are_not_taken_for_each_other():
    nodes = '"n.z" = NonZero(a)\n n_z = NonZero(b)\n more = Concat<axis = 1>(n_z, one)\n'
    nodes += 'both = Concat<axis = 0>("n.z", more)'
    assert check(graph("float[9] a, float[9] b, int64[1, 1] one", nodes)) == []


def test_symbols_follow_the_edit_of_another_input():
    entry = 'input {{ name: "{}" type {{ tensor_type {{ elem_type: 1 shape {{ dim {{ }} }} }} }} }}\n'.format
    text = "ir_version: 8\nopset_import { version: 17 }\ngraph {\n" + "".join(map(entry, ["a.b", *"stuvw", "z"])) + "}"
    analysis = analyse(text)
    for name, expected in (("a_b", "a_b_0_2"), ("z", "a_b_0")):
        analysis.replace(text.replace('"z"', f'"{name}"'))
        assert first_dim(analysis.settle(), "a.b") == symbol(expected, True)
