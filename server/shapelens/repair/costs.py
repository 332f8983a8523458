"""The weights by which fixes are ranked.

A cost says how unlikely a change is to be what the author meant. Costs add up, the lowest comes first, and a difference
of 1 is about a factor of 3.
"""

# Changing a window

# To change each part at all. Rounding comes first because it leaves the windows where they are.
WINDOW_PART = {"rounding": 0.5, "pad": 1.0, "output_padding": 1.0, "stride": 1.2, "kernel": 1.4, "dilation": 1.6}
PER_UNIT_MOVED = 0.12  # so that the smaller of two like changes wins
MOST_FOR_MOVING = 1.5  # the cap on that
OTHER_PADDING_MODE = 0.1  # between "same" and "valid"
EXPLICIT_PADDING_MODE = 0.7  # between one of those and written amounts
RETRAINING = 1.2  # another kernel for a window with weights
KERNEL_CONFIRMED = 2.5  # a kernel that an attribute and the weights agree on is no slip of the hand
WINDOW_TOO_LARGE = 1.0  # a window that is too large for its input is seldom the cause of that
SAME_WINDOW = -2.0  # writing a window back as it is, which mends a list of the wrong length
OUTPUT_MOVES = 2.0  # in advice, a window that gives another size
PEER_SUPPORT = 0.45  # off, times the logarithm of how many like nodes have the window
MOST_PEER_SUPPORT = 0.9  # the cap on that, for each kind of likeness

# What is odd about a window

INVALID = 8.0  # a number that no framework takes
UNEVEN = 3.0  # the axes are treated differently
KERNEL_IN_A_LINE = 0.8  # as in 1x7
POOL_NOT_GLOBAL = 1.5  # a large pool without stride or pad was meant to cover its input
ROWS_UNREAD = 0.4  # the stride leaves the last ones out
UNPADDED = 1.2  # overlapping windows that shrink their input, at stride 1
UNPADDED_STRIDED = 0.5  # the same with a stride
UNPADDED_STRIDED_POOL = 0.1  # and in a pool
SAME_WRITTEN_OUT = 0.4  # one more at the end, as TensorFlow pads
ODD_PAD = 2.8  # it neither keeps nor divides the size
PAD_PAST_KERNEL = 4.0  # a window lies wholly in it
SIDES_DIFFER = 1.5  # more, for either of those
DILATED = 1.0  # at all
DILATED_STRIDED = 1.5  # more, with a stride
DILATED_POOL = 1.5  # more, in a pool
DILATED_POINT = 3.0  # a kernel of 1, where it does nothing
PER_STRIDE_OF_OPEN_KERNEL = 0.5  # beyond 1, where the kernel is unknown
TILES = 0.6  # a kernel of one or two strides in a pool or a transposed window; a 2x2 pool is free
PATCHES = 1.0  # the same in a convolution
LARGE_PATCHES = 1.0  # more, for a stride above 4
EVEN_KERNEL = 2.2  # that does not tile
WIDE_KERNEL = 0.7  # 5 or 7
HUGE_KERNEL = 1.4  # above that
POINT_POOL = 1.2  # a pool of one cell
SLIDING_PAIR_POOL = 1.5  # of two, at stride 1
STRIDED = 0.4  # a convolution with stride 2
STRIDED_POINT = 0.9  # a kernel of 1 with stride 2
LONG_STRIDE = 1.2  # above 2
LONG_STRIDE_SMALL_KERNEL = 3.2  # whose windows hardly overlap
UNSTRIDED_POOL = 0.4  # a pool at stride 1
UNSTRIDED_TRANSPOSED = 1.0  # a transposed window at stride 1

# What is odd about a separate Pad

PADS_NOTHING = 1.5  # all amounts are 0
PAD_CROPS = 4.0  # an amount is negative
PAD_ONE_MORE_AT_END = 0.4  # as TensorFlow's "same" does
PAD_LOPSIDED = 2.5  # the sides differ in another way
PAD_AXES_DIFFER = 3.0  # the padded axes have unlike amounts
PAD_NOT_TWO_AXES = 1.5  # it pads more or fewer axes than an image has
PER_UNIT_PADDED = 0.1  # of its largest amount

# Changing a number, a layout or written dims

LAYOUT = 1.5  # of the failing node
LAYOUT_ONWARD = 1.2  # of that node and all that follow it in the same one
WIDTH = 2.0  # a count of channels or features
WIDTH_MULTIPLE_OF = {16: 0.2, 4: 0.6, 1: 1.0}  # for a width that is no power of two, by the first that divides it
SCALE = 2.0  # an upsampling factor
AXIS = 2.5  # the axis that a node works along
PER_AXIS_FROM_CHANNELS = 0.1  # axis 1 is the usual one
GROUP = 1.5  # a count of groups
ORDER = 3.5  # a permutation
FREE_FROZEN_BATCH = 0.8  # -1 in a reshape, for a batch that is not its input's
FREE_DIM = 3.4  # -1 for another dim
FREE_SOUND_BATCH = 0.3  # more, for a batch that is its input's
DIMS = {"input": 2.8, "reshape": 3.0, "constant": 2.5, "size": 2.2}  # a disputed size in each kind of list

# Changing the size of an input image

RESIZE = 1.6  # to do so at all
RESIZE_PLACEHOLDER = 0.0  # in all, for an image of one cell, which is what tools write for dims that were left open
PER_SHARE_RESIZED = 6  # times the share by which a size moves
MOST_FOR_RESIZING = 2.5  # the cap on that
FROM_USUAL_SIZE = 1.2  # a size in common use is seldom the mistake
TO_USUAL_SIZE = 0.6  # off, for arriving at one
LEAST_RESIZE = 3.0  # about the least that all this comes to, so a cheaper fix spares the search
RESIZE_SLACK = 1.0  # by which a size may miss the bar and still be verified

# Where a change is, and what it brings

PER_NODE_AWAY = 0.01  # from the error
MOST_FOR_DISTANCE = 0.4  # the cap on that
NODE_JUST_EDITED = 3.0  # off, if the node was edited just before the error came
TEXT_JUST_EDITED = 2.0  # off again, if the fix changes that very text
SECOND_CHANGE = 1.0  # for two changes at once, beyond the cost of each
REFRESH = 3.0  # rewriting the stale records, and nothing else
ALSO_REFRESH = 1.0  # a change after which records must be rewritten
NEW_WARNING = 2.0  # some node gets one
MOST_FOR_LATER_WINDOWS = 1.5  # either way, for how well the windows further on fit their new inputs

# Choosing among the fixes

GOOD = 3.5  # with a fix this likely, further rounds have nothing better
SPREAD = 4.5  # a change that costs so much more than the best is not worth a trial
TIE = 0.45  # within which two values of one use are both offered
CLEAR_LEAD = 2.0  # by which the best fix must beat the next to be safe
PLAUSIBLE = 2.5  # a window that must become so unusual is more likely the victim of a mistake elsewhere

# Saying that an element type is wrong, on a scale of its own

RETYPE_INPUT = 6  # callers rely on it
RETYPE_RESULT = 4  # and on this
RETYPE_NODE = 2  # a cast or a constant
RETYPE_RECORD = 1  # records are often left stale
