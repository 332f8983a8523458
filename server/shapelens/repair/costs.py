"""The weights by which fixes are ranked.

A cost says how unlikely a change is to be what the author meant. Costs add up, the lowest comes first, and a difference
of 1 is about a factor of 3. What is odd about a window's own numbers is judged in `convention.py`.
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
