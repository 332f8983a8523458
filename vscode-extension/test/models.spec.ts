// Binary models, from a double click to a saved file. Each test goes on where the last one ended.
import { expect, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { CodeServer, SHAPELENS, write } from "./codeServer";
import { Workbench } from "./workbench";

let server: CodeServer;
let code: Workbench;

function file(name: string): string {
  return path.join(server.workspace, name);
}

/** Runs a command of frozen_model.py on the model. */
function model(command: "export" | "run", number: number): string {
  const parameters = [path.join(__dirname, "frozen_model.py"), command, file("net.onnx"), String(number)];
  return execFileSync(path.join(path.dirname(SHAPELENS), "python"), parameters, { encoding: "utf8" }).trim();
}

async function save(): Promise<void> {
  await expect(code.page.locator(".tab.dirty")).toHaveCount(1);
  await code.command("File: Save All");
}

async function expectRefusal(reason: string): Promise<void> {
  const before = readFileSync(file("net.onnx"));
  await save();
  await expect(code.notification(reason)).toBeVisible();
  await expect(code.page.locator(".tab.dirty")).toHaveCount(1);
  expect(readFileSync(file("net.onnx")).equals(before)).toBe(true);
}

async function revert(): Promise<void> {
  await code.line("Reshape").click();
  await code.command("File: Revert File");
  await expect(code.page.locator(".tab.dirty")).toHaveCount(0);
}

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  server = new CodeServer();
  write(file("code.py"), "def forward(self, x):\n    x = x.reshape(1, 200)\n    return x @ self.w\n");
  write(file("frozen.pb"), "\n\x10\n\x01x\x12\x0bPlaceholder");
  model("export", 1);
  write(file("cut.onnx"), readFileSync(file("net.onnx")).subarray(0, 40));
  await server.start({ installed: true, trusted: true });
  code = await Workbench.open(browser, server, "code.py");
});

test.afterAll(() => server.stop());

test("a double click opens a model in ONNX's syntax, with its graph beside it", async () => {
  await code.explorerRow("net.onnx").dblclick();
  await expect(code.line("= Reshape")).toContainText("(x, to)");
  await expect(code.graph.getByText("MatMul").first()).toBeVisible();
  await expect(code.page.locator(".tab")).toHaveText([/code.py/, /net.onnx.onnxtxt/, /Graph of net.onnx/]);
  expect(await code.failures.allTextContents()).toEqual([]);
});

test("its frozen batch is fixed and saved, and onnxruntime runs the file at batch 3", async () => {
  expect(model("run", 3)).toBe("refused");
  await code.editor.locator(".squiggly-error, .squiggly-warning").first().click({ force: true });
  await code.applyQuickFix("batch");
  await save();
  await expect(code.page.locator(".tab.dirty")).toHaveCount(0);
  expect(model("run", 3)).toBe("[3, 30] of 200");
});

test("a hover links to the line of PyTorch", async () => {
  await expect(async () => {
    await code.page.mouse.move(0, 0);
    await code.line("= Reshape").getByText("Reshape").hover({ force: true });
    await code.page
      .locator(".monaco-hover:visible a", { hasText: "code.py:2: x = x.reshape" })
      .click({ timeout: 10_000 });
  }).toPass();
  await expect(code.page.locator(".tab.active").first()).toContainText("code.py");
  await expect(code.statusBar).toContainText("Ln 2,");
  await code.explorerRow("net.onnx").dblclick();
  await expect(code.line("= Reshape")).toBeVisible();
});

test("a reload keeps the model, its graph and a tried shape, which can then be kept", async () => {
  await expect(code.statusBar).toContainText("ONNX");
  await code.command("shapelens: Try an Input Shape");
  await code.answer("Try an input shape", "x=5,4,50");
  await expect(code.statusBar).toContainText("Trying x=5,4,50");
  await code.reload();
  await expect(code.line("= Reshape")).toContainText("[5, 200]");
  await expect(code.graph.getByText("MatMul").first()).toBeVisible();

  await code.statusBar.getByText("Keep this shape").click();
  await expect(code.line("float[5, 4, 50] x")).toBeVisible();
  await expect(code.statusBar).not.toContainText("Trying");
  await save();
  await expect(code.page.locator(".tab.dirty")).toHaveCount(0);
  expect([model("run", 5), model("run", 3)]).toEqual(["[5, 30] of 200", "refused"]);
});

test("a save that would lose a weight is refused, and the text is kept", async () => {
  await code.line('"length"').click();
  await code.page.keyboard.press("Home");
  await code.page.keyboard.press("Shift+End");
  await code.page.keyboard.type("int64 other = {1}");
  await expectRefusal("the weight 'w' would be lost");
  await expect(code.line("other")).toBeVisible();
  await revert();
});

test("resizing says what the weights cannot take, and edits the text otherwise", async () => {
  await code.command("shapelens: Resize");
  await code.answer("Resize to which input shapes?", "x=5,4,60");
  await expect(code.quickInput.locator(".monaco-inputbox.error")).toBeVisible();
  await code.answer("Resize to which input shapes?", "x=7, 4, 50");
  await expect(code.line("float[7, 30] y")).toBeVisible();
});

test("a model that changed on disk is not overwritten, and an unedited text follows it", async () => {
  model("export", 2);
  await expectRefusal("changed on disk");
  await revert();
  await expect(code.line("float[batch, 4, 50] x")).toBeVisible();
  model("export", 3);
  await expect(code.line("net3")).toBeVisible();
  await code.command("shapelens: Resize");
  await code.answer("Resize to which input shapes?", "batch=2");
  await save();
  await expect(code.page.locator(".tab.dirty")).toHaveCount(0);
  expect(model("run", 2)).toBe("[2, 30] of 600");
});

test("a TensorFlow graph opens read-only", async () => {
  await code.explorerRow("frozen.pb").dblclick();
  await code.line('op: "Placeholder"').click();
  await code.page.keyboard.type("x");
  await expect(code.page.locator(".monaco-editor-overlaymessage")).toContainText("read-only");
});

test("a truncated model is refused by name", async () => {
  await code.command("View: Close All Editors");
  await code.explorerRow("cut.onnx").dblclick();
  await expect(code.graph.getByText(/Cannot open cut.onnx: .* truncated/)).toBeVisible();
});
