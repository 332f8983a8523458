"""What any bytes must do when they are opened as a model. The fuzzer uses it too."""

from contextlib import suppress

from shapelens.sources.onnx.source import OnnxSource
from shapelens.sources.source import SaveError


def damaged(rng, data):
    data, at = bytearray(data), rng.randrange(len(data))
    match rng.randrange(6):
        case 0:
            del data[at:]
        case 1:
            data[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
        case _:
            data[at] ^= 1 << rng.randrange(8)
    return bytes(data)


def assert_survives(data):
    """They are refused with a reason, or both dumps pack to the same bytes again."""
    try:
        source = OnnxSource(data)
    except ValueError as error:
        assert "no ONNX model" in str(error)
        return
    assert source.to_bytes(source.text + "\n") == data
    with suppress(SaveError):  # ONNX's syntax cannot spell every fault
        assert source.to_bytes(source.readable.text) == data
