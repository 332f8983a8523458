"""Adds up the parameters and multiply-adds of the layers inside a module, and checks the channels of each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager

from shapelens.shapes.dims import Dim, add, floordiv, mul, product, show
from shapelens.shapes.failure import OP, Failure, Side
from shapelens.shapes.requirements import below, indivisible


class Work:
    def __init__(self) -> None:
        self.parameters: Dim = 0
        self.multiply_adds: Dim = 0
        self.pixels: Dim = None  # at which the next layers are applied, over the whole batch
        self._copies: Dim = 1

    @contextmanager
    def times(self, count: Dim) -> Iterator[None]:
        before = self._copies
        self._copies = mul(before, count)
        yield
        self._copies = before

    def learn(self, *factors: Dim) -> None:
        if self._copies != 0:
            self.parameters = add(self.parameters, product((self._copies, *factors)))

    def compute(self, *factors: Dim) -> None:
        """So many multiply-adds at each pixel."""
        if self._copies != 0:
            self.multiply_adds = add(self.multiply_adds, product((self._copies, self.pixels, *factors)))

    def untold(self) -> None:
        self.parameters = self.multiply_adds = None

    def bare(self, inputs: Dim, outputs: Dim, taps: int = 1, groups: Dim = 1, *, bias: bool = True) -> None:
        """A convolution whose kernel has so many taps, or a linear layer."""
        if self._copies == 0:
            return
        if isinstance(outputs, int) and below(outputs, 1):
            message = f"{OP} needs at least 1 channel in each of its layers, but one has {outputs}"
            raise Failure("invalid-attribute", message, attribute="expansion")
        for channels, sides in ((inputs, [Side(0, 1)]), (outputs, [])):
            if groups is not None and indivisible(channels, groups):
                found = f"a convolution in it goes from {show(inputs)} to {show(outputs)}"
                message = f"{OP} needs channels that divide into {show(groups)} groups, but {found}"
                raise Failure("shape-mismatch", message, attribute="group", sides=sides)
        weights = (floordiv(inputs, groups), outputs, taps)
        self.learn(*weights)
        self.compute(*weights)
        if bias:
            self.learn(outputs)

    def conv(self, inputs: Dim, outputs: Dim, taps: int = 1, groups: Dim = 1) -> None:
        """With batch normalisation."""
        self.bare(inputs, outputs, taps, groups, bias=False)
        self.learn(2, outputs)

    def depthwise(self, channels: Dim, taps: int) -> None:
        self.learn(channels, taps + 2)
        self.compute(channels, taps)


def gcd(a: Dim, b: Dim) -> Dim:
    return math.gcd(a, b) or None if isinstance(a, int) and isinstance(b, int) else None
