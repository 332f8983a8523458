// A YOLO file beside other YAML. Each test goes on where the last one ended.
import { expect, test } from "@playwright/test";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { CodeServer, write } from "./codeServer";
import { Workbench } from "./workbench";

const MODEL = `nc: 3
scales:
  n: [0.5, 0.25, 1024]
  l: [1.0, 1.0, 512]
backbone:
  - [-1, 1, Conv, [64, 3, 2]] # 0
  - [-1, 1, C2f, [64]] # 1
  - [-1, 1, Conv, [128, 3, 2]] # 2
  - [-1, 1, C2f, [128]] # 3
head:
  - [[1, 3], 1, Detect, [nc]] # 4
`;
const ROW = "- [-1, 1, nn.ReLU, []]";

let server: CodeServer;
let code: Workbench;

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  server = new CodeServer();
  write(path.join(server.workspace, "model.yaml"), MODEL);
  write(path.join(server.workspace, "job.yaml"), "backbone: resnet\nhead: linear\nsteps: [1, 2]\n");
  await server.start({ installed: true, trusted: true });
  code = await Workbench.open(browser, server, "model.yaml");
});

test.afterAll(() => server.stop());

test("each row shows its index and shape, at the scale that the status bar chooses", async () => {
  await expect(code.statusBar).toContainText("YOLO");
  await expect(code.statusBar).toContainText("YAML");
  await expect(code.line("C2f, [128]")).toContainText("#3 float32[1, 32, 160, 160]");
  await code.statusBar.getByText("Scale n").click();
  await code.quickInput.locator(".monaco-list-row").getByText("l", { exact: true }).click();
  await expect(code.line("C2f, [128]")).toContainText("#3 float32[1, 128, 160, 160]");
});

test("after a row is inserted, the quick fix renumbers indices and comments", async () => {
  await code.goToLine(8, 99);
  await code.page.keyboard.press("Enter");
  await code.page.keyboard.insertText(ROW);
  await expect(code.editor.locator(".squiggly-warning").first()).toBeAttached();
  await code.goToLine(12, 10);
  await code.applyQuickFix("Renumber 1 index (3 -> 4)");
  await expect(code.editor.locator(".squiggly-warning")).toHaveCount(0);
  await code.page.keyboard.press("Control+s");
  const mended = MODEL.replace("# 4", "# 5").replace("# 3", "# 4").replace("[1, 3]", "[1, 4]");
  await expect
    .poll(() => readFileSync(path.join(server.workspace, "model.yaml"), "utf8"))
    .toBe(mended.replace("# 2\n", `# 2\n  ${ROW}\n`));
});

test("other YAML gets nothing", async () => {
  await code.openFile("job.yaml");
  await expect(code.line("resnet")).toBeVisible();
  await expect(code.statusBar).not.toContainText(/YOLO|shapelens|No graph|Scale/);
  await expect(code.squiggles).toHaveCount(0);
  expect(server.log).not.toContain("Traceback");
});
