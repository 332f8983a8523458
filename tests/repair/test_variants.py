from tests.drawn import analyse, edited, errors
from tests.nets import conv, data, layer, residual

TRAINING = "include { phase: TRAIN } "


def fixes(text, **options):
    return [fix for error in errors(analyse(text, **options)) for fix in error.fixes]


def test_a_fix_for_one_phase_that_breaks_the_other_is_not_safe():
    text = residual(0) + data(1, 8, 30, 30, name="label")
    text = text.replace('top: "res0" ', 'top: "res0" include { phase: TEST } ')
    found = fixes(text + layer("Eltwise", "loss", "res0_a", "label", params=TRAINING))
    (harmful,) = [fix for fix in found if fix.title.startswith("Set pad: 1 on 'res0_a'")]
    assert harmful.title.endswith("; breaks 'loss' in phase train")
    assert harmful is not found[0]
    assert not any(fix.safe for fix in found)


def test_a_fix_that_suits_both_phases_is_safe():
    assert fixes(residual(0) + layer("ReLU", "extra", "res0_a", params=TRAINING))[0].safe


def test_weights_of_the_other_phase_must_still_fit():
    head = layer("InnerProduct", "head", "res0_a", params=TRAINING + "inner_product_param { num_output: 2 } ")
    first = fixes(residual(0) + head)[0]
    assert (first.title.partition("; ")[2], first.safe) == ("changes the shapes of weights in phase train", False)


def test_the_first_fix_for_a_tried_size_keeps_the_file_sound_at_its_own():
    text = data(1, 3, 8, 8) + data(1, 8, 6, 6, name="label") + conv("c", "data") + layer("Eltwise", "d", "c", "label")
    analysis = analyse(text, inputs=["data=1,3,6,6"])
    (error,) = errors(analysis)
    assert error.related
    for rank, fix in enumerate(error.fixes):
        breaks = bool(errors(analyse(edited(analysis, fix.edits))))
        assert breaks == fix.title.endswith("breaks 'd' at the file's own input size")
        assert not (breaks and (fix.safe or rank == 0))


def test_a_mistake_at_every_size_is_mended_safely_at_a_tried_one():
    assert fixes(residual(0), inputs=["data=1,8,20,20"])[0].safe


def test_a_fix_that_frees_the_batch_is_safe_at_a_tried_one():
    found = fixes(
        """
        <ir_version: 8, opset_import: ["" : 17]>
        g (float[1, 6] x) => (float[?, ?, ?] y) <int64[3] to = {1, 2, 3}> {
          y = Reshape(x, to)
        }
        """,
        inputs=["x=4,6"],
    )
    assert ("[0, 2, 3]" in found[0].title, found[0].safe) == (True, True)
