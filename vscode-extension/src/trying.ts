import * as vscode from "vscode";
import type { Analyses } from "./analyses";
import { askForShape } from "./shapeBox";

const WORDING = {
  title: "Try an input shape",
  prompt:
    "NAME=DIMS[:DTYPE], where a dim is a number, a name or ?; or SYMBOL=SIZE, as in batch=2. Leave it empty for the file's own shape.",
};

/** A lens names the input. From the palette, the user picks one. */
export async function tryInput(analyses: Analyses, uri: string, name?: string): Promise<void> {
  const inputs = analyses.statuses.get(uri)?.inputs ?? [];
  let input = inputs.find((other) => other.name === name) ?? inputs[0];
  if (name === undefined && inputs.length > 1) {
    const items = inputs.map((other) => ({ ...other, label: other.name, description: other.shape }));
    input = await vscode.window.showQuickPick(items, { title: "Try a shape for which input?" });
    if (!input) return;
  }
  const tried = analyses.tried(uri).inputs;
  const start = tried.find((spec) => nameIn(spec) === input?.name) ?? input?.spec ?? "";
  askForShape(WORDING, start, (text) => {
    const spec = text && input && !text.includes("=") ? `${input.name}=${text}` : text;
    // An empty box also frees the symbols, which are tried under names that are no input's.
    const kept = spec ? tried : tried.filter((other) => inputs.some((known) => known.name === nameIn(other)));
    const others = kept.filter((other) => nameIn(other) !== nameIn(spec || start));
    return analyses.try(uri, { inputs: spec ? [...others, spec] : others });
  });
}

/** To the other phase, or back to the configured one. */
export async function switchPhase(analyses: Analyses, uri: string): Promise<void> {
  const other = analyses.statuses.get(uri)?.phase === "train" ? "test" : "train";
  const errors = await analyses.try(uri, { phase: analyses.tried(uri).phase ? null : other });
  if (errors.length > 0) throw new Error(`Cannot switch the phase: ${errors.join("; ")}`);
}

export async function chooseScale(analyses: Analyses, uri: string): Promise<void> {
  const status = analyses.statuses.get(uri);
  const items = [
    ...(status?.scales ?? []).map((scale) => ({
      label: scale,
      description: scale === status?.scale ? "shown" : "",
      scale,
    })),
    { label: "Default", description: "as the settings and the file's name say, or else every scale", scale: null },
  ];
  const chosen = await vscode.window.showQuickPick(items, { title: "Analyse this file at which scale?" });
  const errors = chosen ? await analyses.try(uri, { scale: chosen.scale }) : [];
  if (errors.length > 0) throw new Error(`Cannot choose the scale: ${errors.join("; ")}`);
}

function nameIn(spec: string): string {
  return spec.slice(0, Math.max(spec.lastIndexOf("="), 0));
}
