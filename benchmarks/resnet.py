"""ResNet-152 as a Caffe network."""

from __future__ import annotations

_STAGES = ((3, 64), (8, 128), (36, 256), (3, 512))


def _layer(kind: str, name: str, top: str, *bottoms: str, params: str = "") -> str:
    inputs = "".join(f'  bottom: "{bottom}"\n' for bottom in bottoms)
    return f'layer {{\n  name: "{name}"\n  type: "{kind}"\n{inputs}  top: "{top}"\n  {params}\n}}\n'


def _conv(name: str, x: str, width: int, kernel: int, stride: int, *, relu: bool = True) -> str:
    settings = f"num_output: {width} kernel_size: {kernel} pad: {kernel // 2} stride: {stride}"
    after = ["BatchNorm", "Scale", *["ReLU"] * relu]
    conv = _layer("Convolution", name, name, x, params=f"convolution_param {{ {settings} }}")
    return conv + "".join(_layer(kind, f"{name}_{kind}", name, name) for kind in after)


def resnet152() -> str:
    text = _layer("Input", "data", "data", params="input_param { shape { dim: [1, 3, 224, 224] } }")
    text += _conv("conv1", "data", 64, 7, 2)
    text += _layer("Pooling", "pool1", "pool1", "conv1", params="pooling_param { kernel_size: 3 stride: 2 }")
    x = "pool1"
    for stage, (blocks, width) in enumerate(_STAGES, 2):
        for block in range(blocks):
            name, shortcut, stride = f"res{stage}b{block}", x, 2 if block == 0 and stage > 2 else 1
            if block == 0:
                shortcut = f"{name}_branch1"
                text += _conv(shortcut, x, 4 * width, 1, stride, relu=False)
            text += _conv(f"{name}_branch2a", x, width, 1, stride)
            text += _conv(f"{name}_branch2b", f"{name}_branch2a", width, 3, 1)
            text += _conv(f"{name}_branch2c", f"{name}_branch2b", 4 * width, 1, 1, relu=False)
            text += _layer("Eltwise", name, name, shortcut, f"{name}_branch2c") + _layer(
                "ReLU", f"{name}_relu", name, name
            )
            x = name
    text += _layer("Pooling", "pool5", "pool5", x, params="pooling_param { pool: AVE kernel_size: 7 }")
    return text + _layer("InnerProduct", "fc", "fc", "pool5", params="inner_product_param { num_output: 1000 }")
