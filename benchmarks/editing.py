"""What someone does in an editor, timed through the real server. Each answer is checked, so no timing is of nothing."""

from __future__ import annotations

import re
from statistics import median, quantiles
from time import sleep

from benchmarks.client import Client
from benchmarks.graphs import CHANNELS, SIZE, Spelling, network

REPEATS = 20
SCREEN = 60  # lines


def expect(holds: object, what: str) -> None:
    if not holds:
        raise RuntimeError(f"expected {what}")


class Session:
    """A generated graph, open in a server that has seen its dialect before. All work is in its middle block."""

    def __init__(self, client: Client, spelling: Spelling, nodes: int) -> None:
        self._client, self._spelling, self._block = client, spelling, nodes // 128 * 16
        client.open(spelling.filename, network(spelling, 8))
        client.close()
        idle = client.memory()
        self.opening = client.open(spelling.filename, network(spelling, nodes))
        self.memory = client.memory() - idle
        self.size = len(client.text)
        expect(not client.diagnostics, "a clean graph")
        self._relu = spelling.relu(f"r{self._block}", f"a{self._block}")

    def _toggle(self, start: int, old: str, new: str, repeats: int, pause: float = 0) -> list[tuple[float, int]]:
        """Seconds and errors after each of the edits from `old` to `new` and back."""
        results = []
        for a, b in [(old, new), (new, old)] * repeats:
            sleep(pause)
            results.append((self._client.edit([(start, start + len(a), b)]), self._client.errors))
        return results

    def slip(self, repeats: int = REPEATS, pause: float = 0) -> float:
        text, (old, new) = self._client.text, self._spelling.slip
        conv = text.index(self._spelling.conv(f"a{self._block}", f"t{self._block}", CHANNELS, 8))
        results = self._toggle(text.index(old, conv), old, new, repeats, pause)
        expect(all(bool(errors) != step % 2 for step, (_, errors) in enumerate(results)), "an error to come and go")
        return median(seconds for seconds, _ in results)

    def restructure(self) -> float:
        """The 95th percentile of typing a node letter by letter, renaming a tensor and deleting a node."""
        client, name = self._client, f"r{self._block}"
        start = client.text.index(self._relu)
        typed = self._spelling.relu("extra", f"t{self._block}")
        times = [client.edit([(start + i, start + i, letter)]) for i, letter in enumerate(typed)]
        times.append(client.edit([(start, start + len(typed), "")]))
        for old, new in [(name, "renamed"), ("renamed", name)] * 5:
            spans = [match.span() for match in re.finditer(rf"\b{old}\b", client.text)]
            times.append(client.edit([(*span, new) for span in reversed(spans)]))
            expect(not client.errors, "a clean graph after a rename")
        results = self._toggle(start, self._relu, "", 5)
        expect(results[0][1] and not results[1][1], "an error for a deleted node")
        return quantiles(times + [seconds for seconds, _ in results], n=20)[-1]

    def resize(self) -> float:
        """Each size is a new one, so no result is known from before."""
        client, old = self._client, self._spelling.size
        start = client.text.index(old) + old.index(str(SIZE))
        return median(client.edit([(start, start + 2, str(size))]) for size in (57, 58, 59, 60, SIZE))

    def ask(self) -> float:
        """The slowest median among hover, completion and a screen of inlay hints."""
        client = self._client
        relu = client.text.index(self._relu)
        offset = relu + self._relu.rindex(f"a{self._block}") + 1
        line = client.position(relu)["line"]
        screen = {"start": {"line": line, "character": 0}, "end": {"line": line + SCREEN, "character": 0}}
        medians = []
        for method, more in (("hover", {}), ("completion", {}), ("inlayHint", {"range": screen})):
            answers = [client.at(method, offset, **more) for _ in range(REPEATS)]
            expect(all(answer is not None for _, answer in answers), f"an answer to {method}")
            medians.append(median(seconds for seconds, _ in answers))
        return max(medians)
