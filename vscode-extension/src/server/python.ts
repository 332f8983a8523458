import { messageOf, openSetting, Problem } from "../notices";
import { configuredProgram, findOnPath, run } from "./programs";

const NAMES = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];

const PROBE = `
import sys
if sys.version_info < (3, 11):
    sys.exit("it is Python %d.%d" % sys.version_info[:2])
try:
    import ensurepip, venv
except ImportError:
    sys.exit("it lacks the venv module, which Debian and Ubuntu ship as python3-venv")
`;

/** A Python that can make an environment for the server. */
export async function findPython(): Promise<string> {
  const configured = configuredProgram("pythonPath");
  let refusal: string | undefined;
  for (const python of configured ? [configured] : NAMES.flatMap(findOnPath)) {
    try {
      await run(python, ["-I", "-c", PROBE]);
      return python;
    } catch (error) {
      refusal ??= `${python} will not do: ${messageOf(error)}`;
    }
  }
  throw new Problem(
    `shapelens needs Python 3.11 or later, and ${refusal ?? "there is none on PATH"}. ` +
      "Install one from python.org or your package manager, or name one in shapelens.pythonPath.",
    openSetting("pythonPath"),
    ["Try Again", "shapelens.install"],
  );
}
