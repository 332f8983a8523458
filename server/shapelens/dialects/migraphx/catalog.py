"""Each operator's attributes with their defaults, and what it does."""

from __future__ import annotations

from typing import NamedTuple

from shapelens.graph.model import Node

_WINDOW = "padding={0,0} stride={1,1} dilation={1,1} padding_mode=0"
_CELL = "hidden_size=1 actv_func={} direction=forward clip=0"

_TABLE = f"""
@param | | An input of the module. A submodule's parameters take the caller's inputs in the order of their sorted names.
@literal | | A constant. Its values are printed if there are at most 10.
@return | | Gives the module's results.
abs acos acosh asin asinh atan atanh ceil cos cosh erf exp floor log log2 nearbyint neg not recip relu round rsqrt \
sigmoid sign sin sinh sqrt tan tanh | | Applies the function to each element.
elu | alpha=1 | Keeps positive elements, and gives alpha * (exp(x) - 1) for the others.
leaky_relu | alpha=0.01 | Keeps positive elements, and scales the others by alpha.
isinf isnan | | Tests each element, and gives bool.
add sub mul div pow mod fmod min max prelu sqdiff bitwise_and logical_and logical_or logical_xor | \
| Combines two inputs of equal type and lens. Nothing broadcasts by itself.
equal greater less | | Compares two inputs of equal type and lens. The result keeps their type.
where | | Picks from the second or third input by the first.
clip | | Holds the first input between the second and the third.
convert | target_type=1 | Converts to another type, and keeps the strides.
bit_cast | target_type= | Reads the same bits as another type of the same size.
contiguous | | Copies into the standard layout.
layout | permutation={{}} | Copies into the layout that `permutation` gives, outermost axis first.
identity | | Gives its first input. Any others only have to run before it.
capture | ins_index=0 | Gives its input, and shows it to the quantizer.
undefined | | Stands for an optional input that is absent.
softmax logsoftmax | axis=1 | Normalises along an axis.
lrn | alpha=0.0001 beta=0.75 bias=1 size=1 | Normalises each element over nearby channels.
prefix_scan_sum | axis=0 exclusive=0 reverse=0 | Running sums along an axis.
reverse | axes={{}} | Reverses the elements along axes.
broadcast | axis=0 out_lens={{}} out_dyn_dims={{}} | Lines the input up with `out_lens` from `axis` on, and repeats it.
multibroadcast | out_lens={{}} out_dyn_dims={{}} | Broadcasts as NumPy does, to `out_lens` or to the other inputs.
broadcast_for_dot | | Broadcasts the batch dims of the first input against those of the second.
broadcast_with_dims | | Broadcasts to lens that the second input gives at run time.
scalar | scalar_bcst_dims={{}} | Repeats one element.
reshape | dims={{}} | Copies into new dims. A 0 keeps the input's dim, and one -1 takes what is left.
reshape_lazy | dims={{}} | Views the same memory in new dims, and fails where that needs a copy.
flatten | axis=1 | Makes a matrix of the axes before `axis` by the others.
squeeze | axes={{}} | Drops axes of size 1; all of them if none is named.
unsqueeze | axes={{}} steps={{}} | Inserts axes of size 1, or splits `steps` off the following axes.
transpose | permutation={{}} | Reorders the axes and their strides, without a copy.
slice | axes={{}} starts={{}} ends={{}} | Views a part of each axis. Bounds are clamped; inputs give those left empty.
step | axes={{}} steps={{}} | Views every n-th element along axes.
scan_slice | axis=0 direction=0 | Views the slice for one iteration of a scan.
concat | axis=0 | Joins inputs along an axis.
pad | mode=0 pads={{}} value=0 | Pads each axis. `pads` has all the begins, then all the ends.
fixed_pad | | Pads a dynamic input to its greatest lens.
gather | axis=0 | Picks slices along an axis. Scalar indices drop the axis.
gathernd | batch_dims=0 | Picks slices by the coordinates in the last axis of the indices.
scatter_none scatter_add scatter_mul scatter_min scatter_max | axis=0 skip_out_of_bounds=0 \
| Writes updates at indices along an axis.
scatternd_none scatternd_add scatternd_mul scatternd_min scatternd_max | | Writes updates at coordinates.
onehot | axis=-1 depth=nullopt | Turns each index into a row of `depth` values.
nonzero | | The coordinates of the elements that are not zero, padded to the number of elements.
unique | axis=nullopt sorted=1 | A tuple of the distinct values, their indices, the inverse indices and the counts.
topk | k=1 axis=0 largest=1 | A tuple of the k greatest or least values along an axis, and their indices.
argmax argmin | axis=0 select_last_index=0 | The index of the extreme along an axis, which stays with size 1.
reduce_sum reduce_mean reduce_max reduce_min reduce_prod reduce_all reduce_any | axes={{}} \
| Reduces axes to size 1. Without `axes`, a second input gives them.
convolution | {_WINDOW} group=1 | Convolves an input (N, C, ...) with weights (M, C / group, ...).
quant_convolution | {_WINDOW} group=1 | A convolution of 8-bit inputs.
convolution_backwards deconvolution | {_WINDOW} group=1 | A transposed convolution, with weights (C, M / group, ...).
im2col | {_WINDOW} | Lays each window of one image out as a row.
pooling | mode=average padding={{0,0}} padding_mode=0 stride={{1,1}} lengths={{1,1}} dilations={{1,1}} ceil_mode=0 \
count_include_pad=0 lp_order=2 dyn_global=0 | Takes the mean, the maximum or a norm of each window.
dot | | A matrix product. Batch dims must be equal.
quant_dot | | A matrix product of 8-bit inputs.
quantizelinear | out_type=nullopt | Divides by a scale, rounds and adds a zero point.
dequantizelinear | | Subtracts a zero point and multiplies by a scale.
pack_int4 pack_fp4 | axis=-1 | Packs two 4-bit values into each byte along an axis.
unpack_int4 unpack_fp4 | axis=-1 | Unpacks two 4-bit values from each byte along an axis.
rnn | {_CELL} | A plain recurrent layer: (steps, batch, input) to (steps, directions, batch, hidden).
gru | {_CELL} linear_before_reset=0 | A gated recurrent layer, with the hidden state of every step.
lstm | {_CELL} input_forget=0 | A long short-term memory layer, with the hidden state of every step.
rnn_last_hs_output rnn_last_cell_output | | The last hidden or cell state of a recurrent layer.
rnn_var_sl_last_output | direction=forward | The last state of each sequence, where their lengths differ.
rnn_var_sl_shift_output rnn_var_sl_shift_sequence | output_name= direction=forward | Aligns sequences of unequal length.
group_query_attention | do_rotary=0 kv_num_heads=0 local_window_size=-1 num_heads=1 rotary_interleaved=0 scale=1 \
| Attention with shared keys and values: a tuple of the result and both caches.
gqa_rotary_embedding | num_heads=1 kv_num_heads=1 interleaved=0 | Rotates queries and keys by their position.
concat_past_present | kv_num_heads=1 | Appends new keys or values to their cache.
resize | scales={{}} sizes={{}} nearest_mode=floor mode=nearest coordinate_transformation_mode= cubic_coeff_a=-0.75 \
| Resamples to `sizes`, by `scales`, or by a second input.
roialign | coordinate_transformation_mode=half_pixel mode=average output_height=1 output_width=1 sampling_ratio=0 \
spatial_scale=1 | Pools each region of interest to a fixed size.
nonmaxsuppression | center_point_box=0 use_dyn_output=0 | Picks the best of overlapping boxes, as rows of 3 indices.
allocate | shape=nullopt buf_type=nullopt | A buffer of `shape`, or of `buf_type` with lens given at run time.
as_shape | shape= | Views a standard buffer in another shape.
outline | shape= | A placeholder for a value of this shape.
load | shape= offset=0 end=0 | Views a part of a buffer. Its shape is printed only as its result.
fill | | Fills the second input with the one element of the first.
dimensions_of | start=0 end=0 | The input's lens from `start` to `end`, at run time.
dynamic_range | max_output=2147483647 | Counts from a start to a limit in steps given at run time.
random_seed | dtype=11 | A seed that differs at each run.
random_uniform | | Fills the second input with random numbers, from the seed in the first.
multinomial | dtype=8 | Draws classes from cumulative probabilities.
get_tuple_elem | index=0 | One element of a tuple.
pointwise | | Runs a submodule of scalars on each element of inputs with equal lens.
fused_reduce | axes={{}} | Runs a submodule of reductions and pointwise steps.
split_fused_reduce | axes={{}} assign=assign_none | Runs the part of a reduction that is shared out among workgroups.
group | tag= | Runs a submodule whose parameters have exactly the inputs' types and lens.
gpu::mlir_op | op= | Runs a submodule that rocMLIR compiles.
if | | Runs one of two submodules, and gives its results as a tuple.
loop | max_iterations=10 scan_output_directions={{}} | Repeats a submodule: a tuple of carried, then stacked, values.
select_module | output_dyn_shapes= | Runs the submodule that was compiled for the inputs' lens.
run_on_target | target_id=0 | Runs a submodule on another target, and gives its results as a tuple.
"""

# What earlier releases call an attribute, and those that they alone have.
_FORMER_NAMES = {
    ("transpose", "permutation"): "dims",
    ("broadcast", "out_lens"): "dims",
    ("multibroadcast", "out_lens"): "output_lens",
}
_RETIRED = {
    "dot": ("alpha", "beta"),
    "quant_dot": ("alpha", "beta"),
    "clip": ("min", "max"),
    "convolution": ("use_dynamic_same_auto_pad",),
}


class Operator(NamedTuple):
    defaults: dict[str, str]
    doc: str


def _operators() -> dict[str, Operator]:
    found = {}
    for row in _TABLE.strip().split("\n"):
        names, attributes, doc = row.split("|")
        defaults = {name: value for name, _, value in (pair.partition("=") for pair in attributes.split())}
        found.update(dict.fromkeys(names.split(), Operator(defaults, doc.strip())))
    return found


OPERATORS = _operators()


def written_name(node: Node, attribute: str) -> str:
    """The name under which the node gives an attribute, if it does."""
    former = _FORMER_NAMES.get((node.op, attribute))
    return former if former is not None and former in node.attrs else attribute


def current_name(op: str, written: str) -> str:
    return next((name for (owner, name), former in _FORMER_NAMES.items() if (owner, former) == (op, written)), written)


def value_of(node: Node, attribute: str) -> str:
    """An attribute's text, or its default; empty if the operator has no such attribute."""
    raw: str | None = node.attrs.get(written_name(node, attribute))
    return OPERATORS[node.op].defaults.get(attribute, "") if raw is None else raw


def strangers(node: Node) -> list[str]:
    """The node's attributes that no known release gives its operator."""
    known, retired = OPERATORS[node.op].defaults, _RETIRED.get(node.op, ())
    return [name for name in node.attrs if current_name(node.op, name) not in known and name not in retired]
