"""`shapelens`, but its inlay hints arrive only after it has asked for a refresh, as they can on a busy machine."""

import json
import os
import subprocess
import sys

from shapelens.lsp.framing import frame


def bodies(stream):
    while header := stream.readline():
        while stream.readline().strip():
            pass
        yield stream.read(int(header.partition(b":")[2]))


def delayed(bodies):
    held = []
    for body in bodies:
        if b'"paddingLeft"' in body:
            print("hints are held", file=sys.stderr, flush=True)
            held.append(body)
            continue
        yield body
        if json.loads(body).get("method") == "workspace/inlayHint/refresh":
            break
    yield from held
    yield from bodies


command = ["shapelens", *sys.argv[1:]]
if "serve" not in command:
    os.execvp(command[0], command)
with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
    for body in delayed(bodies(server.stdout)):
        sys.stdout.buffer.write(frame(body))
        sys.stdout.buffer.flush()
