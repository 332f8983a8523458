"""Sentences that must make sense to someone in an editor."""

from tests.drawn import analyse, diagnostics_of, errors
from tests.ide.samples import CAFFE, RECIPE, TENSORFLOW
from tests.ide.test_hover import said
from tests.nets import layer


def test_a_record_without_a_type_is_just_a_shape():
    record = 'attr { key: "_output_shapes" value { list { shape { dim { size: 5 } } } } }'
    [error] = errors(analyse(TENSORFLOW.replace('input: "^data"', record)))
    assert "is recorded as [5], but Relu gives float32[1, 4, 6, 6]" in error.message


def test_notes_name_no_flag():
    text = layer("Python", "p") + layer("HDF5Data", "h")
    [note] = [found for found in diagnostics_of(analyse(text)) if "Python layer" in found.message]
    assert "as input shapes" in note.message
    assert "as input shapes" in said(text, '"HDF5|Data"')


def test_a_convolution_without_a_kernel_has_no_sum():
    assert "Height" in said(CAFFE, '"Con|volution"')
    assert "Height" not in said(CAFFE.replace("kernel_size: 3", ""), '"Con|volution"')


def test_a_padding_left_at_its_default_is_blamed_on_the_options():
    text = RECIPE.replace("padding: VALID ", "").replace("[4, 3, 3, 3]", "[3, 3, 3, 3]")
    analysis = analyse(text.replace('"ReLU" input: "conv"', '"Add" add_options { } input: "data" input: "conv"'))
    [error] = errors(analysis)
    assert analysis.buffer.slice(*analysis.document.span(error.related[0].place)) == "conv2d_options"
