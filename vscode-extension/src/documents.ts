import * as vscode from "vscode";
import { contributes } from "../package.json";
import type { Subscriptions } from "./subscriptions";

export const DUMP_SCHEME = "shapelens-dump";

const names = contributes.languages.flatMap(({ extensions, filenamePatterns }) => [
  ...extensions.map((extension) => `*${extension}`),
  ...(filenamePatterns ?? []),
]);

/** By name as well as by language, since another extension may have claimed the name for a language of its own. */
export const OWN_SELECTOR = ["file", "untitled", DUMP_SCHEME].flatMap((scheme) => [
  ...contributes.languages.map(({ id }) => ({ scheme, language: id })),
  { scheme, pattern: `**/{${names.join(",")}}` },
]);

/** YOLO's and Darknet's files keep their languages, and most files with these names are no graphs. */
const SHARED_SELECTOR = [
  { scheme: "file", pattern: "**/*.{yaml,yml,cfg}" },
  { scheme: "untitled", language: "yaml" },
];
const SIGNS = [
  [/^["']?backbone["']?\s*:/m, /^["']?head["']?\s*:/m, /[[-]\s*-1\b/],
  [/^[ \t]*\[net(work)?\]/m, /^[ \t]*\[(conv|convolutional|conn|connected|max|maxpool)\]/m],
];
const HEAD = new vscode.Range(0, 0, 1000, 0);

export const SELECTOR = [...OWN_SELECTOR, ...SHARED_SELECTOR];

export function isOwn(document: vscode.TextDocument): boolean {
  return vscode.languages.match(OWN_SELECTOR, document) > 0;
}

function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SELECTOR, document) > 0;
}

/** Whether a document is worth starting a server for, which then tells what it is. */
export function mayBeGraph(document: vscode.TextDocument): boolean {
  if (!isServed(document)) return false;
  if (isOwn(document)) return true;
  const head = document.getText(HEAD);
  return SIGNS.some((signs) => signs.every((sign) => sign.test(head)));
}

export function isConfig(document: vscode.TextDocument): boolean {
  return vscode.languages.match({ scheme: "file", pattern: "**/shapelens.yaml" }, document) > 0;
}

/** The editor that the status bar, the graph and the commands are about. It stays while the graph has the keyboard. */
export class Focus {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  editor: vscode.TextEditor | undefined;

  constructor(subscriptions: Subscriptions) {
    subscriptions.push(
      this.changed,
      vscode.window.onDidChangeActiveTextEditor(() => this.update()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.update()),
      // A change of language closes a document and opens it again.
      vscode.workspace.onDidOpenTextDocument(() => this.update()),
    );
    this.update();
  }

  get uri(): string | undefined {
    return this.editor?.document.uri.toString();
  }

  private update(): void {
    const visible = vscode.window.visibleTextEditors;
    const editor = vscode.window.activeTextEditor ?? visible.find((other) => other === this.editor);
    const served = editor && isServed(editor.document) ? editor : undefined;
    if (served !== this.editor) {
      this.editor = served;
      this.changed.fire();
    }
  }
}
