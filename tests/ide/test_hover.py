from shapelens.ide.hover import hover
from shapelens.ide.markup import Markup
from tests.commands import BAD
from tests.ide.samples import BRANCHES, CAFFE, ONNX, TENSORFLOW, at


def said(text, marked, markdown=True, **options):
    found = hover(*at(text, marked, **options), Markup(markdown))
    return found and found.text


def test_a_tensor_has_its_layout_and_producer():
    assert said(CAFFE, 'bottom: "co|nv"').startswith(
        "**conv** `float32[1, 4, 6, 6]` NCHW\n\nFrom Convolution `slide`, line 2"
    )


def test_a_node_has_its_inputs_weights_arithmetic_and_cost():
    text = said(CAFFE, '"Con|volution"')
    for part in ("In: `data` `float32[1, 3, 8, 8]`", "`[4, 3, 3, 3]`", "Height: `(8 + 2*0 - 3) // 1 + 1 = 6`"):
        assert part in text
    assert "112 parameters" in text
    assert said(CAFFE, "l|ayer {\n") == text


def test_a_field_has_its_type_and_the_window_that_it_sets():
    text = said(CAFFE, "kernel|_size")
    assert text.startswith("**kernel_size** `repeated uint32`")
    assert "Width: `(8 + 2*0 - 3) // 1 + 1 = 6`" in text


def test_an_attribute_is_explained_by_its_name():
    assert said(TENSORFLOW, '"stri|des"').startswith("**strides**")


def test_known_elements_are_listed():
    text = ONNX.replace('"Relu"', '"Shape"').replace('output { name: "out" type { tensor_type { elem_type: 1 } } }', "")
    assert "Elements: `[1, 4, 6, 6]`" in said(text, 'output: "o|ut"')


def test_a_guess_is_not_shown():
    text = said(BAD, 'top: "jo|in"')
    assert "`float32[1, 7, ?, ?]`" in text
    assert "depends on an error" in text


def test_an_outer_name_is_known_inside_a_branch():
    assert "`float32[5]`" in said(BRANCHES, '"Neg" input: "|x"')
    assert "From Neg" in said(BRANCHES, '"Neg" input: "x" output: "|t"')


def test_a_control_input_has_no_tensor():
    assert said(TENSORFLOW, '"^da|ta"') == "Runs after Placeholder `data`"


def test_a_layer_of_the_other_phase_says_so():
    text = CAFFE.replace('name: "act"', 'name: "act" include { phase: TRAIN }')
    assert "left out in the test phase" in said(text, '"Re|LU"')
    assert "float32[1, 4, 6, 6]" in said(text, '"Re|LU"', phase="train")


def test_names_stay_text():
    text = CAFFE.replace('"conv"', '"![a](b)<i>*"').replace('"slide"', '"`x`"')
    assert said(text, 'bottom: "|!').startswith(r"**\!\[a\](b)\<i\>\*** ")
    assert "`` `x` ``" in said(text, 'bottom: "|!')


def test_plain_text_has_no_markup():
    assert said(CAFFE, 'bottom: "da|ta"', markdown=False) == "data float32[1, 3, 8, 8] NCHW\n\nA graph input, line 1"


def test_a_comment_has_nothing():
    assert said("# the data\n" + CAFFE, "the da|ta") is None
