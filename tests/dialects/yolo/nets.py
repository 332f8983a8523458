from pathlib import Path

DETECTOR = (Path(__file__).parents[3] / "examples/yolo/detector.yaml").read_text()


def model(*rows, top="nc: 2\n"):
    """A row without brackets around it reads the one before, once."""
    lines = [f"  - {row if row.startswith('[') else f'[-1, 1, {row}]'}\n" for row in rows]
    return f"{top}backbone:\n{''.join(lines)}head: []\n"
