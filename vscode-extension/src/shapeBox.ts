import * as vscode from "vscode";
import { messageOf, withoutLinks } from "./notices";

/** The box stays open, with the reason, until `apply` has no objection. */
export function askForShape(
  { title, prompt }: { title: string; prompt: string },
  start: string,
  apply: (text: string) => Promise<string[]>,
): void {
  const box = vscode.window.createInputBox();
  box.title = title;
  box.prompt = prompt;
  box.placeholder = "data=1,3,224,224";
  box.value = start;
  box.valueSelection = [start.lastIndexOf("=") + 1, start.length];
  box.onDidChangeValue(() => (box.validationMessage = undefined));
  box.onDidHide(() => box.dispose());
  box.onDidAccept(async () => {
    box.busy = true;
    const errors = await apply(box.value.trim()).catch((error: unknown) => [messageOf(error)]);
    box.busy = false;
    if (errors.length > 0) box.validationMessage = withoutLinks(errors.join("; "));
    else box.hide();
  });
  box.show();
}
