"""The keys of what holds for a whole file."""

from __future__ import annotations

from collections.abc import Hashable

from shapelens.graph.context import FileFacts

PRODUCER = "producer"
OPENCV = "opencv"  # an operator of OpenCV's is used; the value says whether the name proves it
MENTIONS = "mentions"  # a signature, a collection or a saver names nodes

OPENCV_OPERATORS = {"PriorBox": True, "DetectionOutput": True, "Flatten": False, "L2Normalize": False}


def function_key(name: str) -> Hashable:
    return "function", name


def callers_key(name: str) -> Hashable:
    """Its values are the functions that name this one; "" is the main graph."""
    return "callers", name


def is_opencv(facts: FileFacts) -> bool:
    """Whether the file describes a network for OpenCV's dnn module, whose weights and types are in another file."""
    signs = facts.facts(OPENCV)
    return any(signs) or (bool(signs) and facts.fact(PRODUCER) is None)


def is_called(function: str, facts: FileFacts) -> bool:
    seen, waiting = {function}, [function]
    while waiting and "" not in seen:
        callers = set(facts.facts(callers_key(waiting.pop()))) - seen
        seen |= callers
        waiting += callers
    return "" in seen
