"""Names for the free dims of a graph's inputs that the file leaves without one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import count


def plain_name(wanted: str) -> str:
    return re.sub(r"\W", "_", wanted)


def distinct_names(wanted: Iterable[str], declared: set[str]) -> dict[str, str]:
    """An identifier for each wanted name, with a number after it where another dim has that identifier.

    A name that is an identifier as it stands has the first claim, so the order of the inputs does not matter.
    """
    ordered = sorted(set(wanted), key=lambda name: (plain_name(name) != name, name))
    reserved, taken = set(map(plain_name, ordered)), set(declared)
    names = {}
    for name in ordered:
        chosen = plain = plain_name(name)
        if plain in taken:
            chosen = next(new for n in count(2) if (new := f"{plain}_{n}") not in taken and new not in reserved)
        taken.add(chosen)
        names[name] = chosen
    return names
