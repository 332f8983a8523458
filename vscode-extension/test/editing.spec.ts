// One session with `shapelens` on PATH. Each test goes on where the last one ended.
import { expect, test } from "@playwright/test";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { CHECKOUT, CodeServer, SHAPELENS, write } from "./codeServer";
import { Workbench } from "./workbench";

const BROKEN = readFileSync(path.join(CHECKOUT, "examples/caffe/unet-broken.prototxt"), "utf8");
const MARKUP = "<img src=x>";
const PYTHON = path.join(path.dirname(SHAPELENS), "python");

let server: CodeServer;
let code: Workbench;

function file(name: string): string {
  return path.join(server.workspace, name);
}

function lineOf(text: string): number {
  return BROKEN.slice(0, BROKEN.indexOf(text)).split("\n").length;
}

function chain(length: number): string {
  const layers = Array.from(
    { length },
    (_, n) => `layer { name: "n${n + 1}" type: "ReLU" bottom: "t${n}" top: "t${n + 1}" }\n`,
  );
  return `layer { name: "${MARKUP}" type: "Input" top: "t0" input_param { shape { dim: 8 } } }\n${layers.join("")}`;
}

function configure(settings: object): void {
  const associations = { "files.associations": { "claimed.prototxt": "ini" } };
  write(file(".vscode/settings.json"), JSON.stringify({ ...associations, ...settings }));
}

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  server = new CodeServer();
  write(file("unet.prototxt"), BROKEN);
  write(file("claimed.prototxt"), BROKEN);
  write(file("long.prototxt"), chain(3000));
  configure({});
  await server.start({ installed: true, trusted: true });
  code = await Workbench.open(browser, server, "unet.prototxt");
});

test.afterAll(() => server.stop());

test("shapes are inlay hints and hovers", async () => {
  await expect(code.statusBar).toContainText("Caffe · test");
  await expect(code.line('top: "down1"')).toContainText("[1, 16, 64, 64]");
  await code.expectHover(code.line('bottom: "data"').getByText("data"), "float32[1, 3, 64, 64]");
});

test("the error has a squiggle", async () => {
  await code.goToLine(lineOf('bottom: "up1"\n  top: "join"'), 5);
  await code.expectHover(code.squiggles.first(), "Concat needs equal heights");
});

test("the graph shows the error, the path from its cause, and the cursor's node", async () => {
  await code.command("shapelens: Show Graph");
  await expect(code.node("join")).toHaveClass(/error.*selected/);
  await expect(code.graph.locator("#panel .problem")).toContainText("Concat needs equal heights");
  await expect(code.graph.locator(".node.suspect .name")).toHaveText([
    "down2",
    "down2_relu",
    "up1",
    "up1_relu",
    "join",
  ]);
  await expect(code.node("data").locator(".shape")).toHaveText("[1, 3, 64, 64]");
});

test("a quick fix is applied and saved, and the graph follows without moving", async () => {
  const before = await code.node("join").boundingBox();
  await code.applyQuickFix("Set pad: 1 on 'down2'");
  await expect(code.squiggles).toHaveCount(0);
  await code.page.keyboard.press("Control+s");
  await expect.poll(() => readFileSync(file("unet.prototxt"), "utf8")).toBe(BROKEN.replace("pad: 0", "pad: 1"));
  await expect(code.graph.locator(".node.error, .suspect")).toHaveCount(0);
  expect((await code.node("join").boundingBox())?.y).toBeCloseTo(before?.y ?? NaN, -1);
});

test("search finds a node, and a click on it or on a link in its panel moves the cursor", async () => {
  await code.searchGraph("pooling");
  await expect(code.node("pool1")).toHaveClass(/selected/);
  await code.node("pool1").click();
  await expect(code.statusBar).toContainText(`Ln ${lineOf('name: "pool1"')},`);
  await code.graph.getByRole("list", { name: "Users" }).getByRole("button", { name: "down2" }).click();
  await expect(code.statusBar).toContainText(`Ln ${lineOf('name: "down2"')},`);
  await expect(code.node("down2")).toHaveClass(/selected/);
});

test("a lens that was out of sight during the edit works as soon as it is back", async () => {
  await code.goToLine(1);
  await code.openFromLens("try another shape");
  expect(await code.failures.allTextContents()).toEqual([]);
  await expect(code.quickInput.locator(".quick-input-box input")).toHaveValue(/^data=1,3,64,64/);
});

test("a tried shape holds until it is cleared, even over a restart", async () => {
  await code.answer("Try an input shape", "data=1,3,-");
  await expect(code.quickInput.locator(".monaco-inputbox.error")).toBeVisible();
  await code.answer("Try an input shape", "data=2,3,65,65");
  await expect(code.line('top: "down1"')).toContainText("[2, 16, 65, 65]");
  await expect(code.graph.locator("#trial")).toContainText("data=2,3,65,65");
  await expect(code.node("join")).toHaveClass(/error/);

  await code.command("shapelens: Restart Server");
  await expect.poll(() => server.log.match(/Starting \//g)).toHaveLength(2);
  await expect(code.statusBar).toContainText("Trying data=2,3,65,65");
  await expect(code.line('top: "down1"')).toContainText("[2, 16, 65, 65]");

  await code.statusBar.getByText("Trying").click();
  await expect(code.line('top: "down1"')).toContainText("[1, 16, 64, 64]");
  await expect(code.statusBar).not.toContainText("Trying");
  await expect(code.page.locator(".tab.dirty")).toHaveCount(0);
});

test("a shape that is tried while hints are on their way shows in them", async () => {
  write(file("late"), `#!/bin/sh\nexec "${PYTHON}" "${path.join(__dirname, "late_hints.py")}" "$@"\n`, 0o755);
  configure({ "shapelens.serverPath": file("late") });
  await expect.poll(() => server.log).toContain("hints are held");
  await expect(code.statusBar).toContainText("Caffe · test");
  await code.command("shapelens: Try an Input Shape");
  await code.answer("Try an input shape", "data=4,3,64,64");
  await expect(code.line('top: "down1"')).toContainText("[4, 16, 64, 64]");

  await code.statusBar.getByText("Trying").click();
  await expect(code.line('top: "down1"')).toContainText("[1, 16, 64, 64]");
});

test("a change of the server's path restarts it with no complaint", async () => {
  configure({});
  await expect.poll(() => server.log.match(/Starting \//g)).toHaveLength(4);
  await expect(code.statusBar).toContainText("Caffe · test");
  expect(server.log).not.toContain("didChangeConfiguration failed");
});

test("the phase switches", async () => {
  await code.command("shapelens: Switch Phase");
  await expect(code.statusBar).toContainText("Caffe · train");
});

test("of a large graph, the cursor's group is open, with names as plain text", async () => {
  await code.openFile("long.prototxt");
  await code.goToLine(1, 10);
  await expect(code.graph.locator("#extent")).toHaveText("3,001 nodes");
  await expect(code.graph.getByRole("searchbox")).toHaveValue("");
  await expect(code.node(MARKUP).locator(".title")).toHaveText(MARKUP);
  await code.goToLine(2001, 10);
  await expect(code.node("n2000")).toHaveClass(/selected/);
  await expect(code.node("n2000")).toBeInViewport();
  await expect(code.graph.locator(".node")).toHaveCount(301);
});

test("a file in another extension's language is served", async () => {
  await code.openFile("claimed.prototxt");
  await expect(code.statusBar).toContainText("Ini");
  await expect(code.line('top: "down1"')).toContainText("[1, 16, 64, 64]");
});
