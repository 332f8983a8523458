"""A small net, and its weights in each of Caffe's three spellings."""

from math import prod

from tests.sources.fields import field, varint

NET = """\
layer { name: "in" type: "Input" top: "data" input_param { shape { dim: [1, 3, 12, 12] } } }
layer {
  name: "conv" type: "Convolution" bottom: "data" top: "conv"
  convolution_param { num_output: 8 kernel_size: 3 pad: 1 }
}
layer { name: "scale" type: "Scale" bottom: "conv" top: "conv" }
layer { name: "fc" type: "InnerProduct" bottom: "conv" top: "fc" inner_product_param { num_output: 10 } }
"""
BLOBS = {"conv": [(8, 3, 3, 3), (8,)], "scale": [(8,)], "fc": [(10, 1152), (10,)], "loss": []}


def blob(dims, legacy):
    data = field(5, bytes(4 * prod(dims)))
    if legacy:
        return b"".join(field(number, dim) for number, dim in enumerate((1, 1, 1, 1, *dims)[-4:], 1)) + data
    return data + field(7, field(1, b"".join(map(varint, dims))))


def caffemodel(version=2, legacy=False, **changed):
    """A layer that is changed to None is left out."""

    def layer(name, shapes):
        named, holding = {2: (1, 7), 1: (4, 6), 0: (1, 50)}[version]
        body = field(named, name) + b"".join(field(holding, blob(dims, legacy)) for dims in shapes)
        return field(100, body) if version == 2 else field(2, body if version else field(1, body))

    layers = {name: shapes for name, shapes in (BLOBS | changed).items() if shapes is not None}
    return field(1, "net") + b"".join(layer(*pair) for pair in layers.items())
