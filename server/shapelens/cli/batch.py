"""Runs one job on many files, in several processes where that pays."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from shapelens.cli.console import show_progress
from shapelens.cli.gather import Target
from shapelens.engine.analysis import Analysis
from shapelens.neighbours.disk import Disk
from shapelens.reports.binary import marked
from shapelens.reports.data import Json, failed_file
from shapelens.text.files import cause

BYTES_PER_PROCESS = 1 << 20  # less is analysed before a process has started
GARBAGE = 200_000  # new objects, after which the files before are collected
MAX_CHUNK = 16  # files handed to a process at once
MAX_PROCESSES = 61  # on Windows, a pool of more raises


class Done(NamedTuple):
    file: Json
    source: str = ""  # the text that the diagnostics refer to, where it is needed
    patch: str = ""
    failures: Sequence[Json] = ()


Job: TypeAlias = Callable[[Target, Analysis], Done]


def analysed(target: Target) -> Analysis:
    """Raises OSError."""
    return Analysis(target.read(), target.path, target.options, Disk(target.path)).settle()


def run_all(job: Job, targets: Sequence[Target], jobs: int | None = None) -> list[Done]:
    """The results in the order of the targets. The job must survive pickling."""
    processes = min(jobs or _worthwhile(targets), len(targets), MAX_PROCESSES)
    if processes > 1 and not any(target.is_stdin for target in targets):
        results = _in_processes(job, targets, processes)
    else:
        results = (_run(job, target) for target in targets)
    done = []
    for result in results:
        done.append(result)
        show_progress(len(done), len(targets))
    return done


def _run(job: Job, target: Target) -> Done:
    if gc.get_count()[0] > GARBAGE:
        gc.collect(0)
    try:
        source = target.open()
        target = target._replace(source=source)
        done = job(target, analysed(target))
        return done._replace(file=marked(source, done.file))
    except OSError as error:
        return Done(failed_file(target.path, cause(error)))
    except MemoryError:
        return Done(failed_file(target.path, "there is not enough memory for this file"))
    except Exception as error:
        if os.environ.get("SHAPELENS_DEBUG"):
            raise
        message = f"shapelens has a bug ({type(error).__name__}: {error}); set SHAPELENS_DEBUG=1 for the traceback"
        return Done(failed_file(target.path, message))


def _worthwhile(targets: Sequence[Target]) -> int:
    """The largest file does not count, since one process has to do all of it."""
    sizes = sorted(os.path.getsize(target.path) for target in targets if os.path.isfile(target.path))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 1 + sum(sizes[:-1]) // BYTES_PER_PROCESS)


def _in_processes(job: Job, targets: Sequence[Target], processes: int) -> Iterator[Done]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children

    chunk = max(1, min(MAX_CHUNK, len(targets) // (8 * processes)))
    count = 0
    pool = ProcessPoolExecutor(processes, initializer=_follow_parent)
    try:
        for result in pool.map(partial(_run, job), targets, chunksize=chunk):
            count += 1
            yield result
    except BrokenProcessPool:
        message = "a worker process died, perhaps for lack of memory; try --jobs 1"
        yield from (Done(failed_file(target.path, message)) for target in targets[count:])
    finally:
        if count < len(targets):
            for child in active_children():
                child.terminate()
        pool.shutdown()


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent does."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
