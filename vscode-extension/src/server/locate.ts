import { messageOf, openSetting, Problem, type Remedy } from "../notices";
import type { Environment } from "./environment";
import { configuredProgram, findOnPath, run } from "./programs";

/** The configured server, else the one on PATH, else the bundled one. It is known to run. */
export async function locateServer(environment: Environment): Promise<string> {
  const own = configuredProgram("serverPath") ?? findOnPath("shapelens")[0];
  const program = own ?? environment.server;
  if (!program) throw offer(environment);
  try {
    await run(program, ["--version"]);
  } catch (error) {
    const remedy: Remedy = own ? openSetting("serverPath") : ["Install Again", "shapelens.install"];
    throw new Problem(`Cannot run the shapelens server ${program}: ${messageOf(error)}`, remedy);
  }
  return program;
}

function offer(environment: Environment): Problem {
  const need = environment.exists
    ? "The installed shapelens server is unfinished, or not of this version."
    : "shapelens needs its language server.";
  return new Problem(
    `${need} Install the bundled one into a private Python environment? pip will download its dependencies.`,
    ["Install", "shapelens.install"],
    openSetting("serverPath"),
  );
}
