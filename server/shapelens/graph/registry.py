"""Rules by operator name."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Generic, TypeVar

R = TypeVar("R")


class Registry(Generic[R]):
    """`@registry("Add", "Sub")` registers a rule. Modules are imported in turn until one has the operator."""

    def __init__(self, package: str, modules: Iterable[str]) -> None:
        self._unloaded = [f"{package}.{module}" for module in modules]
        self._rules: dict[str, R] = {}

    def __call__(self, *ops: str) -> Callable[[R], R]:
        def register(rule: R) -> R:
            for op in ops:
                if self._rules.setdefault(op, rule) is not rule:
                    raise ValueError(f"{op} has two rules")
            return rule

        return register

    def get(self, op: str) -> R | None:
        while op not in self._rules and self._unloaded:
            import_module(self._unloaded.pop(0))
        return self._rules.get(op)

    def names(self) -> list[str]:
        while self._unloaded:
            import_module(self._unloaded.pop(0))
        return sorted(self._rules)
