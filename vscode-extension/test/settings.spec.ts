// Tried shapes, the refresh, and shapelens.yaml. Each test goes on where the last one ended.
import { expect, test } from "@playwright/test";
import * as path from "node:path";
import { CodeServer, write } from "./codeServer";
import { Workbench } from "./workbench";

const HEAD = '<ir_version: 8, opset_import: ["" : 17]>\n';
const TRIED = `${HEAD}net (float[batch,3,8,8] data) => (y) {\n  y = MaxPool <kernel_shape = [5, 5]> (data)\n}\n`;
const STALE = `${HEAD}net (float[7] x) => (float[4] y) {\n  y = Relu (x)\n}\n`;
const FORK = `layer { name: "in" type: "Input" top: "x" input_param { shape { dim: [1, 3, 8, 8] } } }
layer { name: "w" type: "Warp" bottom: "x" top: "y" }
`;

let server: CodeServer;
let code: Workbench;

/** It shows once the server has told of the file, as the commands in the palette do. */
const graphButton = () => code.page.locator(".editor-actions .codicon-type-hierarchy");

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  server = new CodeServer();
  write(path.join(server.workspace, "shapelens.yaml"), "phase: test\n");
  write(path.join(server.workspace, "tried.onnxtxt"), TRIED);
  write(path.join(server.workspace, "stale.onnxtxt"), STALE);
  write(path.join(server.workspace, "fork.prototxt"), FORK);
  await server.start({ installed: true, trusted: true });
  code = await Workbench.open(browser, server, "shapelens.yaml");
});

test.afterAll(() => server.stop());

test("a mistake in shapelens.yaml shows before it is saved", async () => {
  await code.goToLine(1, 12);
  await code.page.keyboard.type("9");
  await expect(code.squiggles).toHaveCount(1);
  await expect(code.statusBar).toContainText("YAML");
  await code.page.keyboard.press("Backspace");
  await code.page.keyboard.type(" # unsaved");
  await expect(code.squiggles).toHaveCount(0);
});

test("a rule is added to the unsaved file, which opens at it", async () => {
  await code.openFile("fork.prototxt");
  await expect(code.editor.locator(".squiggly-info, .squiggly-warning").first()).toBeVisible();
  await code.goToLine(2, 27);
  await code.applyQuickFix("Add a rule for 'Warp'");
  await expect(code.line("guess: true")).toBeVisible();
  await expect(code.line("# unsaved")).toBeVisible();
  await expect(code.statusBar).toContainText("Ln 3,");
});

test("the palette refreshes recorded shapes", async () => {
  await code.openFile("stale.onnxtxt");
  await expect(code.squiggles.first()).toBeVisible();
  await expect(graphButton()).toBeVisible();
  await code.command("shapelens: Refresh Recorded Shapes");
  await expect(code.line("=>")).toContainText("float[7] y");
});

test("the box takes shapes as frameworks print them, and a rename ends the trial", async () => {
  await code.openFile("tried.onnxtxt");
  await expect(code.line("MaxPool")).toContainText("[batch, 3, 4, 4]");
  await expect(graphButton()).toBeVisible();
  for (const [typed, shown] of [
    ["batch=2", "[2, 3, 4, 4]"],
    ["(1,3,320,320)", "[1, 3, 316, 316]"],
    ["1x3x64x64", "[1, 3, 60, 60]"],
  ] as const) {
    await code.command("shapelens: Try an Input Shape");
    await code.answer("Try an input shape", typed);
    await expect(code.line("MaxPool")).toContainText(shown);
    await expect(code.quickInput).toBeHidden();
  }
  await expect(code.statusBar).toContainText("Trying");
  await code.goToLine(2, 26);
  await code.page.keyboard.type("x");
  await expect(code.statusBar).not.toContainText("data=");
});
