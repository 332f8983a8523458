"""Random chains of four steps, for each dialect to spell in its own way."""

import random
from typing import NamedTuple


class Step(NamedTuple):
    """It reads the step before it; a join also reads the earlier step `other`. Step 0 is the input."""

    kind: str
    kernel: int
    stride: int
    pad: int
    other: int


def chains(count):
    """Each ends in a reshape to rows of `2 * kernel`, or in a join."""
    for seed in range(count):
        rng = random.Random(seed)
        kinds = [*rng.choices(["conv", "pool", "add", "concat"], [3, 3, 1, 1], k=3), rng.choice(["reshape", "concat"])]
        kernels = [rng.randint(1, 5) for _ in kinds]
        yield [
            Step(kind, kernel, rng.choice([1, 1, 2, 3]), rng.randint(0, kernel // 2), rng.randint(max(i - 2, 0), i))
            for i, (kind, kernel) in enumerate(zip(kinds, kernels, strict=True))
        ]
