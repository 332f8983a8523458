import * as path from "node:path";
import * as vscode from "vscode";
import { DUMP_SCHEME } from "../documents";

/** What is added to a model's name, so that its text gets the right language and dialect. */
export const TEXT_SUFFIXES = new Map([
  [".onnx", ".onnxtxt"],
  [".tflite", ".recipe"],
  [".circle", ".recipe"],
  [".pb", ".pbtxt"],
]);

/** Undefined for what is no model, or is not on disk, as a version in Git is not. */
export function textOf(model: vscode.Uri): vscode.Uri | undefined {
  const suffix = model.scheme === "file" && TEXT_SUFFIXES.get(path.posix.extname(model.path).toLowerCase());
  return suffix ? model.with({ scheme: DUMP_SCHEME, path: model.path + suffix }) : undefined;
}

/** The model of a text, or the folder of the same path. */
export function fileOf(uri: vscode.Uri): vscode.Uri {
  const model = uri.with({ scheme: "file", path: uri.path.replace(/\.\w+$/, "") });
  return textOf(model)?.path === uri.path ? model : uri.with({ scheme: "file" });
}

export function modelName(text: vscode.Uri): string {
  return path.posix.basename(fileOf(text).path);
}
