"""`platform`, `backend`, and the fields that go with them (model_config_utils.cc)."""

from __future__ import annotations

from collections.abc import Iterator

from shapelens.dialects.triton.folders import BY_PLATFORM, ENSEMBLE, ONNX
from shapelens.dialects.triton.message import Message
from shapelens.dialects.triton.saying import fix, invalid, removing, setting, warning
from shapelens.graph.diagnostic import Diagnostic, Fix, Related
from shapelens.syntax.proto.literals import quote
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.syntax.tree import Edit

PLATFORMS = {backend: platform for platform, backend in reversed(BY_PLATFORM.items())}
BACKENDS = (ONNX, "tensorrt", "pytorch", "tensorflow", "python", "openvino", "tensorrtllm", "vllm", "dali", "fil")
_PAIRED = (ONNX, "tensorrt", "pytorch")


def platform_faults(config: Message) -> Iterator[Diagnostic]:
    if fault := _pair_fault(config):
        yield fault
    if (config.value("max_batch_size") or 0) < 0:
        drafts = setting(config, "max_batch_size", 0)
        yield invalid("max_batch_size cannot be negative; 0 turns batching off", config.place("max_batch_size"), drafts)
    if config.get("ensemble_scheduling"):
        for name in filter(config.all, ("instance_group", "optimization", "model_warmup")):
            place = config.all(name)[0].place
            yield invalid(f"An ensemble takes no {name}; its members do", place, removing(config, name))
    for group in config.parts("instance_group"):
        if (kind := group.value("kind")) in ("KIND_CPU", "KIND_MODEL") and group.all("gpus"):
            yield invalid(f"{kind} takes no gpus", group.place("gpus"), removing(group, "gpus"))


def _pair_fault(config: Message) -> Diagnostic | None:
    platform, backend = config.value("platform"), config.value("backend")
    if platform is None or backend is None:
        return None
    if config.get("ensemble_scheduling"):
        return _ensemble_fault(config, platform, backend)
    if platform == ENSEMBLE:
        return invalid("An ensemble needs ensemble_scheduling", config.place("platform"))
    if backend in BY_PLATFORM:
        meant = BY_PLATFORM[backend]
        message = f"'{backend}' is a platform, not a backend{did_you_mean(meant)}"
        return invalid(message, config.place("backend"), setting(config, "backend", quote(meant)))
    if platform and not backend and platform not in BY_PLATFORM:
        return _unknown_platform(config, platform)
    if platform and backend in _PAIRED and BY_PLATFORM.get(platform) != backend:
        message = f"The backend '{backend}' goes with the platform '{PLATFORMS[backend]}', not '{platform}'"
        fault = invalid(message, config.place("platform"), setting(config, "platform", quote(PLATFORMS[backend])))
        fault = fault._replace(related=(Related(config.place("backend"), "the backend"),))
        # PyTorch's backend keeps gaining platforms.
        return warning(fault) if backend == "pytorch" and platform not in BY_PLATFORM else fault
    if backend not in BACKENDS and (near := ONNX if backend == "onnx" else closest(backend, BACKENDS)):
        message = f"Triton ships no backend '{backend}'{did_you_mean(near)}"
        return warning(invalid(message, config.place("backend"), setting(config, "backend", quote(near))))
    return None


def _renamed(config: Message, old: str, new: str) -> Fix:
    return fix(f"Change {old} to {new}", [Edit(at.name_place, new) for at in config.all(old)])


def _ensemble_fault(config: Message, platform: str, backend: str) -> Diagnostic | None:
    if platform == ENSEMBLE and not backend:
        return None
    both = fix('Set platform: "ensemble"', config.set("platform", quote(ENSEMBLE)), config.unset("backend"))
    draft = removing(config, "backend") if platform == ENSEMBLE else both
    if backend == ENSEMBLE and not platform:
        draft = _renamed(config, "backend", "platform")
    place = config.place("backend", "platform", "ensemble_scheduling")
    return invalid('An ensemble needs platform: "ensemble", and no backend', place, draft)


def _unknown_platform(config: Message, platform: str) -> Diagnostic:
    place = config.place("platform")
    near = closest(platform, BY_PLATFORM) or next((p for p in BY_PLATFORM if p.startswith(platform.lower())), None)
    if near:
        message = f"There is no platform '{platform}'{did_you_mean(near)}"
        return invalid(message, place, setting(config, "platform", quote(near)))
    fault = invalid(f"There is no platform '{platform}'; a backend's name goes in 'backend'", place)
    # Older servers had more platforms, and newer ones may.
    return fault._replace(drafts=(_renamed(config, "platform", "backend"),)) if platform in BACKENDS else warning(fault)
