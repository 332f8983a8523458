// Fills dist/ with the two bundles, the server's wheel, the schema of shapelens.yaml and the bundles' licences.
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import process from "node:process";
import { build } from "esbuild";

function bundle(entryPoints, options) {
  return build({
    entryPoints,
    outdir: "dist",
    bundle: true,
    minify: true,
    metafile: true,
    target: "es2022",
    ...options,
  });
}

function licences(bundles) {
  const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  return [...folders].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split("node_modules/").pop()}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
  });
}

rmSync("dist", { recursive: true, force: true });
const bundles = await Promise.all([
  bundle({ extension: "src/extension.ts" }, { platform: "node", external: ["vscode"] }),
  bundle(["webview/graph.ts"], { platform: "browser" }),
]);
writeFileSync("dist/third-party-licences.txt", licences(bundles).join("\n\n----------\n\n"));
copyFileSync("../LICENSE", "LICENSE");
copyFileSync("../server/shapelens/config/shapelens.schema.json", "dist/shapelens.schema.json");

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
const pip = ["-m", "pip", "--quiet", "--disable-pip-version-check"];
execFileSync(python, [...pip, "wheel", "--no-deps", "--wheel-dir", "dist", ".."], { stdio: "inherit" });
