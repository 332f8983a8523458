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
  write(path.join(server.workspace, "frozen.pb"), "\n\x10\n\x01x\x12\x0bPlaceholder");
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

test("the bundled server is installed, with progress, and opens the model that waited for it", async () => {
  server.configure({ "shapelens.serverPath": "${workspaceFolder}/chosen" });
  await code.page.reload();
  await code.explorerRow("frozen.pb").dblclick();
  await expect(code.graph.getByText("Cannot open frozen.pb: the shapelens server is not running")).toBeVisible();
  await code.notification("needs its language server").getByRole("button", { name: "Install" }).click();
  await expect(code.notification("Installing shapelens: ")).toBeVisible();
  await expect(code.statusBar).toContainText("TensorFlow", { timeout: 240_000 });
  await expect(code.line('op: "Placeholder"')).toBeVisible();
  await code.openFile("unet.prototxt");
  await expect(code.line('top: "down1"')).toContainText("[1, 16, 64, 64]");
});

test("a reinstall that is cancelled, or cannot download, leaves the server working", async () => {
  await code.command("shapelens: Install Bundled Server");
  await code.notification("Installing shapelens: ").getByRole("button", { name: "Cancel" }).click();
  await expect(code.notification("Installing shapelens: ")).toBeHidden();

  // Its environments have a pip that uses no index.
  const offline = path.join(server.root, "offline");
  const script = `python3 "$@" || exit\n[ "$3" != venv ] || printf '[global]\\nno-index = true\\n' >"$4/pip.conf"`;
  write(offline, `#!/bin/sh\n${script}\n`, 0o755);
  server.configure({ "shapelens.serverPath": "${workspaceFolder}/chosen", "shapelens.pythonPath": offline });
  await code.reload();
  await expect(code.statusBar).toContainText("Caffe · test");
  await code.command("shapelens: Install Bundled Server");
  await expect(code.notification("Installing shapelens failed")).toContainText("Check the network");
  await expect(code.statusBar).toContainText("Caffe · test");
  await code.reload();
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
