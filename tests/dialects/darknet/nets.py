"""Small .cfg files."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[3] / "examples" / "darknet"
DETECTOR = (EXAMPLES / "detector.cfg").read_text()
BROKEN = (EXAMPLES / "detector-broken.cfg").read_text()


def cfg(*sections, size="width=10 height=12 channels=3"):
    """Each section is its name and its keys, between spaces."""
    words = (section.split() for section in (f"net {size}", *sections))
    return "\n".join("\n".join([f"[{name}]", *keys, ""]) for name, *keys in words)
