"""Small Caffe networks, one layer a line, for the tests that are not about a dialect."""


def data(*dims, name="data"):
    return f'layer {{ name: "{name}" type: "Input" top: "{name}" input_param {{ shape {{ dim: {list(dims)} }} }} }}\n'


def layer(kind, name, *bottoms, params=""):
    inputs = " ".join(f'bottom: "{bottom}"' for bottom in bottoms)
    return f'layer {{ name: "{name}" type: "{kind}" {inputs} top: "{name}" {params}}}\n'


def _fields(settings):
    return " ".join(f"{key}: {value}" for key, value in settings.items())


def conv(name, bottom, kernel=3, width=8, kind="Convolution", **settings):
    fields = _fields({"num_output": width, "kernel_size": kernel, **settings})
    return layer(kind, name, bottom, params=f"convolution_param {{ {fields} }} ")


def pool(name, bottom, kernel=2, **settings):
    return layer("Pooling", name, bottom, params=f"pooling_param {{ {_fields({'kernel_size': kernel, **settings})} }} ")


def block(name, bottom, pad=1):
    """A residual block, which is sound with a pad of 1."""
    return (
        conv(f"{name}_a", bottom, pad=pad)
        + conv(f"{name}_b", f"{name}_a", pad=1)
        + layer("Eltwise", name, bottom, f"{name}_b")
    )


def residual(*pads, size=32):
    names = ["data", *(f"res{index}" for index in range(len(pads)))]
    return data(1, 8, size, size) + "".join(block(names[i + 1], names[i], pad) for i, pad in enumerate(pads))


def hourglass(size, depth=2):
    """Halves its input `depth` times, doubles it back and joins the two."""
    text, top = data(1, 8, size, size), "data"
    for level in range(depth):
        text, top = text + conv(f"down{level}", top, stride=2, pad=1), f"down{level}"
    for level in range(depth):
        text, top = text + conv(f"up{level}", top, 2, kind="Deconvolution", stride=2), f"up{level}"
    return text + layer("Concat", "join", "data", top)
