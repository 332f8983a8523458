from tests.drawn import analyse, errors
from tests.nets import conv, data, layer, pool

DENSE = layer("InnerProduct", "flat", "c", params="inner_product_param { num_output: 10 } ")
START = data(1, 3, 8, 8) + conv("c", "data") + DENSE
FLATTENED = "rank goes 4 -> 2 in this InnerProduct: [1, 8, 6, 6] becomes [1, 10]"


def causes(text):
    (error,) = errors(analyse(text))
    assert error.code == "rank-mismatch"
    return [related.message for related in error.related]


def test_a_wrong_rank_is_traced_to_the_node_that_gave_it():
    text = START + layer("ReLU", "act", "flat") + pool("p", "act")
    assert causes(text) == [FLATTENED]


def test_both_ranks_of_a_join_are_traced_nearest_first():
    text = START + layer("Concat", "join", "c", "flat")
    assert causes(text) == [FLATTENED, "'data' gives rank 4: [1, 3, 8, 8]"]


def test_a_reshape_sets_the_rank_even_where_it_keeps_it():
    target = "reshape_param { shape { dim: [2, -1] } } "
    text = START + layer("Reshape", "r", "flat", params=target) + pool("p", "r")
    assert causes(text) == ["rank stays 2 in this Reshape: [1, 10] becomes [2, 5]"]
