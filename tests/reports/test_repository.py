import pytest

from shapelens.reports.repository import from_root


@pytest.fixture
def top(tmp_path, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    for folder in ("repo/.git", "repo/nets/module", "plain/nets"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "repo/nets/module/.git").touch()
    (tmp_path / "link").symlink_to("repo/nets")
    return tmp_path


@pytest.mark.parametrize(
    ("folder", "path", "expected"),
    [
        ("repo", "./nets/a", "nets/a"),
        ("repo/nets", "a", "nets/a"),
        ("repo/nets", "../a", "a"),
        ("repo/nets", "module/a", "nets/module/a"),
        ("repo/nets", "-", "-"),
        ("plain", "{}/repo/nets/a", "nets/a"),
        ("plain", "../link/a", "nets/a"),
        ("plain", "./nets/a", "nets/a"),
    ],
)
def test_wherever_the_command_runs(top, monkeypatch, folder, path, expected):
    monkeypatch.chdir(top / folder)
    assert from_root(path.format(top)) == expected


def test_a_checkout_without_git(top, monkeypatch):
    monkeypatch.chdir(top / "plain/nets")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(top / "plain"))
    assert from_root("a") == "nets/a"
