"""A model's folder: its versions, its backend and its files. What a checkout may lack is unknown, not wrong."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from shapelens.dialects.triton.entries import LITERAL_BACKENDS
from shapelens.dialects.triton.message import Message
from shapelens.dialects.triton.saying import listed, removing, setting, unchecked
from shapelens.dialects.triton.signature import batch_limit
from shapelens.graph.diagnostic import Diagnostic, Fix
from shapelens.graph.files import Digest, Neighbours
from shapelens.syntax.proto.literals import quote
from shapelens.syntax.tree import Place

CONFIG = "config.pbtxt"
ONNX, ENSEMBLE = "onnxruntime", "ensemble"
BY_PLATFORM = {
    "onnxruntime_onnx": ONNX,
    "tensorrt_plan": "tensorrt",
    "pytorch_libtorch": "pytorch",
    "pytorch_torchscript": "pytorch",
    "torch_aoti": "pytorch",
    "tensorflow_savedmodel": "tensorflow",
    "tensorflow_graphdef": "tensorflow",
    ENSEMBLE: ENSEMBLE,
}
_BY_FILE = {
    "model.savedmodel": "tensorflow",
    "model.graphdef": "tensorflow",
    "model.plan": "tensorrt",
    "model.onnx": ONNX,
    "model.xml": "openvino",
    "model.pt": "pytorch",
    "model.py": "python",
}
_VERSION = re.compile(r"(0|[1-9][0-9]{0,17})/")
_NEARLY_A_VERSION = re.compile(r"(?:[vV]|0)[0-9]+/")


def own_folder(files: Neighbours) -> str:
    """A model's other configs lie in its `configs` folder."""
    return ".." if files.name() != CONFIG and files.name(".") == "configs" else "."


class Folder:
    def __init__(self, config: Message, files: Neighbours, path: str) -> None:
        self.config = config
        self.files = files
        self.path = path

    def join(self, *parts: object) -> str:
        return posixpath.normpath("/".join([self.path, *map(str, parts)]))

    def held(self, folder: object) -> list[str]:
        """Without what only keeps a folder in git."""
        names = self.files.folder(self.join(folder)) or ()
        return [name.rstrip("/") for name in names if not name.startswith(".")]

    @cached_property
    def versions(self) -> list[int]:
        return sorted(int(name[:-1]) for name in self.files.folder(self.path) or () if _VERSION.fullmatch(name))

    @cached_property
    def is_stocked(self) -> bool:
        """Whether it is laid out for a server, with a model in a version folder."""
        return any(map(self.held, self.versions))

    @cached_property
    def loaded(self) -> Sequence[int]:
        policy = self.config.part("version_policy")
        if policy.get("specific"):
            return [version for version in self.versions if version in policy.part("specific").values("versions")]
        count = policy.part("latest").value("num_versions") or 1
        return self.versions if policy.get("all") else self.versions[-count:]

    @cached_property
    def backend(self) -> str | None:
        platform, backend, filename = map(self.config.value, ("platform", "backend", "default_model_filename"))
        if backend != "":
            return None if backend is None else str(backend)
        if platform != "":
            return BY_PLATFORM.get(platform)
        names = [filename] if filename != "" else self.held(min(self.versions, key=str)) if self.versions else []
        return next((backend for name, backend in _BY_FILE.items() if name in names), None)

    @property
    def filename(self) -> str | None:
        written = self.config.value("default_model_filename")
        return None if written is None or self.config.get("cc_model_filenames") else written or "model.onnx"

    @cached_property
    def models(self) -> dict[str, Digest | None]:
        """The ONNX files that would be loaded, by path, the newest first."""
        if self.backend != ONNX or self.filename is None:
            return {}
        paths = [self.join(version, self.filename) for version in reversed(self.loaded)]
        paths = [f"{path}/model.onnx" if self.files.kind(path) == "folder" else path for path in paths]
        return {path: self.files.model(path) for path in paths}

    @cached_property
    def limit(self) -> int | None:
        """max_batch_size as the backend leaves it. The model is read only if that depends on it."""
        if self.backend == ONNX:
            plain = batch_limit(self.config, None)
            return batch_limit(self.config, next(iter(self.readable.values()), None)) if plain is None else plain
        is_final = self.backend in LITERAL_BACKENDS or self.config.get("max_batch_size")
        return self.config.value("max_batch_size") if is_final else None

    @property
    def readable(self) -> dict[str, Digest]:
        return {path: digest for path, digest in self.models.items() if digest and not digest.error}


def _missing(message: str, place: Place, *drafts: Fix, sure: bool = True) -> Diagnostic:
    return Diagnostic("missing-file", "error" if sure else "warning", message, place, drafts=drafts)


def folder_faults(folder: Folder) -> Iterator[Diagnostic]:
    config, files = folder.config, folder.files
    name, own = config.value("name"), files.name(folder.path)
    if name and own and name != own and (files.name() == CONFIG or folder.path != "."):
        message = f"The name must be that of the model's folder, '{own}', but is '{name}'"
        yield Diagnostic(
            "invalid-config",
            "error" if folder.is_stocked else "warning",
            message,
            config.place("name"),
            drafts=(setting(config, "name", quote(own)),) if folder.versions else (),
        )
    if not folder.is_stocked:
        yield from _without_model(folder)
        return
    for output in config.parts("output"):
        labels = output.value("label_filename")
        if labels and files.kind(folder.join(labels)) == "absent":
            yield _missing(f"There is no '{labels}' beside the config", output.place("label_filename"))
    specific = config.part("version_policy").part("specific")
    for at, version in zip(specific.all("versions"), specific.values("versions"), strict=True):
        if version is not None and version not in folder.versions:
            message = f"There is no folder for version {version}, only for {', '.join(map(str, folder.versions))}"
            yield _missing(message, at.place, sure=not folder.loaded)
    yield from _model_files(folder)


def _without_model(folder: Folder) -> Iterator[Diagnostic]:
    place = folder.config.place("platform", "backend")
    names = () if folder.versions else folder.files.folder(folder.path) or ()
    misnamed = [name for name in names if _NEARLY_A_VERSION.fullmatch(name) and {*folder.held(name)} & {*_BY_FILE}]
    if misnamed:
        yield _missing(f"Triton finds no version: its folder is a plain number such as 1, not '{misnamed[0]}'", place)
    elif folder.backend == ONNX or not folder.config.fields:
        yield unchecked("No version folder holds a model, so the config is checked by itself", place)


def _model_files(folder: Folder) -> Iterator[Diagnostic]:
    config = folder.config
    place = config.place("default_model_filename", "platform", "backend")
    if folder.backend == ONNX and folder.filename is None:
        yield unchecked("The model's file is not known, so the config is checked by itself", place)
    for version, (path, digest) in zip(reversed(folder.loaded), folder.models.items(), strict=False):
        others = [name for name in folder.held(version) if name.endswith(".onnx")]
        if digest is None and others and folder.files.kind(folder.join(version, folder.filename)) == "absent":
            drafts = [
                removing(config, "default_model_filename")
                if name == "model.onnx"
                else setting(config, "default_model_filename", quote(name))
                for name in others[:3]
            ]
            yield _missing(f"Triton loads {path}, but that folder has {listed(others)}", place, *drafts)
        elif digest is None or digest.error:
            why = digest.error if digest else "it is not there, or is no .onnx file"
            yield unchecked(f"The config is not compared with {path}: {why}", place)
