from shapelens.ide.costs import Cost, node_costs, show_bytes, show_count
from shapelens.shapes.dims import show
from tests.drawn import analyse, total_cost

INPUT = 'layer { name: "in" type: "Input" top: "x" input_param { shape { dim: [2, 10] } } }\n'


def dense(name, bottom="x", params=""):
    wiring = f'name: "{name}" bottom: "{bottom}" top: "{name}"'
    return f'layer {{ {wiring} type: "InnerProduct" {params} inner_product_param {{ num_output: 5 }} }}\n'


def test_a_layer_in_place_takes_no_memory():
    analysis = analyse(INPUT + dense("a") + 'layer { name: "r" type: "ReLU" bottom: "a" top: "a" }')
    assert [cost for _, cost in node_costs(analysis)] == [Cost(0, 0, 80), Cost(55, 100, 40), Cost()]


def test_symbols_give_expressions_and_unknown_dims_nothing():
    assert list(map(show, total_cost(analyse(INPUT + dense("a"), inputs=["n,10"])))) == ["55", "50 * n", "60 * n"]
    assert total_cost(analyse(INPUT + dense("a"), inputs=["?,10"])) == Cost(55, None, None)


def test_shared_weights_count_once():
    both = 'param { name: "w" } param { name: "b" }'
    assert total_cost(analyse(INPUT + dense("a", params=both) + dense("b", params=both)))[:2] == (55, 200)


def test_nothing_rests_on_a_guess():
    join = 'layer { name: "j" type: "Eltwise" bottom: "x" bottom: "a" top: "j" }\n'
    *_, (_, after) = node_costs(analyse(INPUT + dense("a") + join + dense("b", "j")))
    assert after[:2] == (None, None)


def test_float_constants_are_parameters_and_no_activations():
    text = """
        ir_version: 10 opset_import { version: 21 }
        graph {
          name: "g"
          input { name: "x" type { tensor_type { elem_type: 1 shape { dim { dim_value: 3 } dim { dim_value: 2 } } } } }
          initializer { name: "w" data_type: 1 dims: [2, 1] float_data: [1, 2] }
          initializer { name: "axes" data_type: 7 dims: 2 int64_data: [1, 2] }
          node { op_type: "Constant" output: "b" attribute { name: "value_float" type: FLOAT f: 1 } }
          node { op_type: "MatMul" input: ["x", "w"] output: "p" }
          node { op_type: "Add" input: ["p", "b"] output: "y" }
        }
    """
    assert total_cost(analyse(text)) == Cost(3, 6, 24 + 12 + 12)


def test_figures_are_scaled():
    assert [show_count(n) for n in (999, 61_100_840, None)] == ["999", "61.1 M", "unknown"]
    assert [show_bytes(n) for n in (12, 3 << 20, None)] == ["12 B", "3.0 MiB", "unknown"]


def test_a_variable_counts_but_not_its_first_value():
    dtype, shape = 'attr { key: "dtype" value { type: DT_FLOAT } }', "{ dim { size: 6 } }"
    text = f"""
        node {{ name: "v" op: "VariableV2" {dtype} attr {{ key: "shape" value {{ shape {shape} }} }} }}
        node {{ name: "zeros" op: "Const" {dtype}
               attr {{ key: "value" value {{ tensor {{ dtype: DT_FLOAT tensor_shape {shape} }} }} }} }}
        node {{ name: "init" op: "Assign" input: "v" input: "zeros" attr {{ key: "T" value {{ type: DT_FLOAT }} }} }}
    """
    assert total_cost(analyse(text)).parameters == 6


def test_quantised_weights_are_parameters_but_the_scales_of_a_resize_are_not():
    text = """
        initializer { name: "w" data_type: 3 dims: [5, 6] }
        initializer { name: "scales" data_type: 1 dims: 2 float_data: [2, 2] }
        node { op_type: "Resize" input: ["w", "", "scales"] output: "y" }
    """
    assert total_cost(analyse(text)).parameters == 30
