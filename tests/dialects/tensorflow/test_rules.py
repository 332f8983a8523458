from tests.dialects.tensorflow.graphs import const, ints, node, op, placeholder, shape_list, sound, types, verdicts

INT = "DT_INT32"
GIVEN = placeholder("open", -1, 4, 6) + const("zero", ()) + ints("0", 0) + ints("5", 5)


def test_an_open_batch_is_kept_in_a_reshape():
    text = GIVEN + ints("fits", [-1, 8]) + ints("never", [5, 7])
    assert sound(text + op("y", "Reshape", "open", "fits"))["y"] == "float32[3 * open_0, 8]"
    assert verdicts(text + op("y", "Reshape", "open", "never")) == [("error", "shape-mismatch", "y")]


def test_what_only_symbols_disprove_is_a_warning():
    text = GIVEN + op("twice", "ConcatV2", "open", "open", "0", N=2) + placeholder("odd", 3, 4, 6)
    assert verdicts(text + op("y", "AddN", "twice", "odd", N=2)) == [("warning", "shape-mismatch", "y")]


def test_an_open_batch_flows_through_shape_values():
    text = (
        GIVEN
        + op("shape", "Shape", "open")
        + ints("begin", [0])
        + ints("end", [1])
        + op("batch", "StridedSlice", "shape", "begin", "end", "end", T=INT, Index=INT, shrink_axis_mask=1)
        + op("dims", "Pack", "batch", "5", T=INT, N=2)
    )
    assert sound(text + op("y", "Fill", "dims", "zero"))["y"] == "float32[open_0, 5]"


def test_a_default_does_not_fold():
    text = GIVEN + ints("sizes", [2, 3]) + node("fed", "PlaceholderWithDefault", "sizes", dtype=INT, shape=(2,))
    assert sound(text + op("y", "Fill", "fed", "zero"))["y"] == "float32[?, ?]"


def test_a_restored_slice_has_the_shape_of_its_spec():
    text = const("prefix", (), dtype="DT_STRING") + const("spec", (1,), 'string_val: "100 8 0,50:-"', "DT_STRING")
    text += node("y", "RestoreV2", "prefix", "spec", "spec", dtypes=types("DT_FLOAT"))
    assert sound(text)["y"] == "float32[50, 8]"


def test_an_argument_of_a_dumped_graph_tells_what_it_holds():
    notes = {"_handle_dtypes": types("DT_FLOAT"), "_handle_shapes": shape_list((3, 4))}
    text = node("h", "_Arg", T="DT_RESOURCE", index=0, **notes) + node("y", "ReadVariableOp", "h", dtype="DT_FLOAT")
    assert sound(text)["y"] == "float32[3, 4]"
