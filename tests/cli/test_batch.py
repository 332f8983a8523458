from shapelens.cli import batch
from shapelens.cli.gather import Target
from shapelens.config.options import Options


def test_no_more_processes_are_asked_for_than_windows_allows(monkeypatch):
    asked = []
    monkeypatch.setattr(batch, "_in_processes", lambda job, targets, processes: asked.append(processes) or [])
    for jobs in (200, 60):
        batch.run_all(print, [Target(f"{number}.prototxt", Options()) for number in range(100)], jobs)
    assert asked == [61, 60]
