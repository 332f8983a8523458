"""A rule for each layer type. It gives the layer's top or tops."""

from __future__ import annotations

from shapelens.dialects.caffe.layer import Layer
from shapelens.graph.arguments import Rule
from shapelens.graph.registry import Registry

rule: Registry[Rule[Layer]] = Registry(
    __name__,
    ["sources", "windows", "neurons", "learned", "joins", "arranging", "losses", "detection", "resizing", "converted"],
)
