// A first run: only the .vsix, no `shapelens` on PATH, and a workspace that is not trusted.
import { expect, test } from "@playwright/test";
import { existsSync, readFileSync } from "node:fs";
import * as path from "node:path";
import { CHECKOUT, CodeServer, SHAPELENS, write } from "./codeServer";
import { Workbench } from "./workbench";

let server: CodeServer;
let code: Workbench;
/** The program that the workspace asks for. It leaves a mark when it runs. */
let chosen: string;

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  server = new CodeServer();
  chosen = path.join(server.workspace, "chosen");
  write(chosen, `#!/bin/sh\ntouch "$0.ran"\nexec "${SHAPELENS}" "$@"\n`, 0o755);
  write(
    path.join(server.workspace, ".vscode/settings.json"),
    JSON.stringify({ "shapelens.serverPath": chosen, "shapelens.pythonPath": chosen }),
  );
  write(
    path.join(server.workspace, "unet.prototxt"),
    readFileSync(path.join(CHECKOUT, "examples/caffe/unet-broken.prototxt")),
  );
  await server.start({ installed: false, trusted: false });
  // The user's own settings: one that points into the workspace, and a Python that is too old.
  const old = path.join(server.root, "python");
  write(old, '#!/bin/sh\necho "it is Python 3.8" >&2\nexit 1\n', 0o755);
  server.configure({ "shapelens.serverPath": "${workspaceFolder}/chosen", "shapelens.pythonPath": old });
  code = await Workbench.open(browser, server, "unet.prototxt");
});

test.afterAll(() => server.stop());

test("with no suitable Python, it says what to do", async () => {
  await expect(code.statusBar).toContainText("shapelens: no server");
  await code.notification("needs its language server").getByRole("button", { name: "Install" }).click();
  await expect(code.notification("needs Python 3.11 or later")).toContainText("name one in shapelens.pythonPath");
});

test("the bundled server is installed, with progress, and serves", async () => {
  server.configure({ "shapelens.serverPath": "${workspaceFolder}/chosen" });
  await code.page.reload();
  await code.notification("needs its language server").getByRole("button", { name: "Install" }).click();
  await expect(code.notification("Installing shapelens: ")).toBeVisible();
  await expect(code.statusBar).toContainText("Caffe · test", { timeout: 240_000 });
  await expect(code.line('top: "down1"')).toContainText("[1, 16, 64, 64]");
});

test("the workspace's program runs only once the workspace is trusted", async () => {
  await expect(code.statusBar).toContainText("Restricted Mode");
  expect(existsSync(`${chosen}.ran`)).toBe(false);
  await code.statusBar.getByText("Restricted Mode").click();
  await code.page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await expect.poll(() => existsSync(`${chosen}.ran`)).toBe(true);
});
