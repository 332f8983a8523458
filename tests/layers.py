"""Small YOLO and Darknet files, for wiring by position."""

ROWS = """\
nc: 3
backbone:
  - [-1, 1, Conv, [16, 3, 2]]  # 0
  - [-1, 1, Conv, [32, 3, 2]]  # 1
  - [-1, 1, C2f, [32]]  # 2-P2
  - [-1, 1, Conv, [64, 3, 2]]  # 3
  - [-1, 1, C2f, [64]]  # 4
  - [-1, 1, SPPF, [64]]  # 5
head:
  - [-1, 1, nn.Upsample, [None, 2, nearest]]  # 6
  - [[-1, 2], 1, Concat, [1]]  # 7
  - [-1, 1, C2f, [32]]  # 8
  - [-1, 1, Conv, [32, 3, 2]]  # 9
  - [[-1, 5], 1, Concat, [1]]  # 10
  - [-1, 1, C2f, [64]]  # 11
  - [[8, 11], 1, Detect, [nc]]  # 12
"""
ROW = "  - [-1, 1, nn.ReLU, []]\n"


def conv(filters, size=1, stride=1):
    return f"[convolutional]\nfilters={filters}\nsize={size}\nstride={stride}\npad=1\n\n"


def sections(*layers):
    return "[net]\nwidth=64\nheight=64\nchannels=3\n\n" + "".join(layers)


def shortcut(source):
    return f"[shortcut]\nfrom={source}\n\n"


def route(*sources):
    return f"[route]\nlayers={','.join(map(str, sources))}\n\n"


def below(text, mark, lines):
    """With lines after the one that holds the mark."""
    end = text.index("\n", text.index(mark)) + 1
    return text[:end] + lines + text[end:]


def without(text, mark):
    return "".join(line for line in text.splitlines(keepends=True) if mark not in line)
