"""What holds of a loop's tensors in every round."""

from collections.abc import Callable

from shapelens.shapes.tensor import Tensor


def steady(state: list[Tensor], widen: Callable[[list[Tensor]], list[Tensor]], rounds: int) -> list[Tensor]:
    """Widens the tensors until the body keeps them. If that takes more than `rounds`, only their types are left."""
    for _ in range(rounds):
        wider = widen(state)
        if wider == state:
            return state
        state = wider
    return [Tensor(x.dtype) for x in state]
