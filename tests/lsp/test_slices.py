import asyncio
from itertools import count

from shapelens.lsp import slices


def test_other_work_runs_when_a_slice_is_used_up(monkeypatch):
    monkeypatch.setattr(slices, "perf_counter", count().__next__)
    order = []

    async def loop():
        asyncio.get_running_loop().call_soon(order.append, "other")
        async for item in slices.paced("abcd", 1.5):
            order.append(item)

    asyncio.run(loop())
    assert order == ["a", "b", "other", "c", "d"]
