"""Fuzzes one parser, and all that stands behind it, with atheris. See README.md."""

import argparse
import hashlib
import pkgutil
import random
import resource
import signal
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import atheris

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

with atheris.instrument_imports(
    include=["shapelens.sources", "shapelens.syntax", "shapelens.dialects", "shapelens.shapes"]
):
    import shapelens.dialects

    for module in pkgutil.walk_packages(shapelens.dialects.__path__, "shapelens.dialects."):
        if module.name.endswith(".dialect"):
            import_module(module.name)
    from shapelens.dialects.detect import classify
    from shapelens.text.files import decode, encode
    from tests.robustness.invariants import assert_sound
    from tests.robustness.mutations import mutate
    from tests.sources.damage import assert_survives
    from tests.sources.onnx.models import small

MAX_BYTES = 10_000
MAX_MEMORY = 3 << 30
MAX_SECONDS = 10  # of processor time for one text


class Hang(BaseException):
    """No Exception, so that shapelens cannot catch it."""


def parser_of(text: str) -> str:
    kind, _ = classify(text, "")
    parsers = {("onnx", "syntax"): "onnx", ("migraphx", "program"): "migraphx", ("darknet", "cfg"): "darknet"}
    return "yolo" if kind and kind[0] == "yolo" else parsers.get(kind or ("", ""), "protobuf")


def read_seeds(folders: list[Path], parser: str) -> list[str]:
    paths = [path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]
    texts = [decode(path.read_bytes()) for path in paths if path.stat().st_size <= MAX_BYTES and path.suffix != ".json"]
    return [text for text in texts if parser_of(text) == parser]


def mutator(seeds: list[str]) -> Callable[[bytes, int, int], bytes]:
    donors: dict[tuple[str, str] | None, list[str]] = {}
    for seed in seeds:
        donors.setdefault(classify(seed, "")[0], []).append(seed)

    def mutated(data: bytes, max_size: int, seed: int) -> bytes:
        rng = random.Random(seed)
        if rng.random() < 0.1:
            return bytes(atheris.Mutate(data, max_size))
        # libFuzzer drifts towards short texts that no longer parse, so some runs begin at a seed again.
        text = decode(data) if rng.random() < 0.6 else rng.choice(seeds)
        donor = rng.choice(donors.get(classify(text, "")[0], seeds))
        for _ in range(rng.choice([1, 1, 2, 3])):
            text = mutate(rng, text, donor)
        return encode(text)[:max_size]

    return mutated


def record(findings: Path, data: bytes, error: BaseException) -> None:
    """Keeps the shortest text for each place that fails, so that one run finds many."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    last = [frame for frame in frames if frame.filename.startswith(str(ROOT))][-1]
    name = f"{type(error).__name__}-{'-'.join(Path(last.filename).with_suffix('').parts[-3:])}-{last.lineno}"
    path = findings / name
    if not path.exists() or path.stat().st_size > len(data):
        path.write_bytes(data)
        path.with_suffix(".log").write_bytes(encode("".join(traceback.format_exception(error))))


def target(findings: Path, is_model: bool) -> Callable[[bytes], None]:
    def hang(number: int, frame: object) -> None:
        raise Hang

    signal.signal(signal.SIGVTALRM, hang)

    def test(data: bytes) -> None:
        rng = random.Random(hashlib.sha1(data).digest())
        signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS)
        try:
            if is_model:
                assert_survives(data)
            else:
                assert_sound(decode(data), [rng.getrandbits(32) for _ in range(3)])
        except (Exception, Hang) as error:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            record(findings, data, error)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    return test


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parser", choices=["protobuf", "onnx", "migraphx", "darknet", "yolo", "model"])
    options.add_argument("work", type=Path, help="a folder for libFuzzer's corpus and for the findings")
    options.add_argument("seeds", type=Path, nargs="*", help="folders of graphs, besides examples/")
    options.add_argument("--seconds", type=int, default=600)
    given = options.parse_args()
    corpus, findings = given.work / given.parser, given.work / "findings"
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    flags = [f"-max_total_time={given.seconds}", f"-max_len={MAX_BYTES}", "-len_control=0", "-mutate_depth=2"]
    flags += ["-rss_limit_mb=0", "-print_final_stats=1", f"-artifact_prefix={findings}/"]
    if given.parser == "model":
        (corpus / "seed.onnx").write_bytes(small())
        atheris.Setup([sys.argv[0], *flags, str(corpus), *map(str, given.seeds)], target(findings, True))
    else:
        seeds = read_seeds([ROOT / "examples", *given.seeds], given.parser)
        atheris.Setup([sys.argv[0], *flags, str(corpus)], target(findings, False), custom_mutator=mutator(seeds))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
