"""The process that imports a benchmark's libraries once, and whose forks are the workers.

It reads a request in JSON from each line of descriptor 3, and answers each with a line. The first requests name a
library each, and are answered with whether forking is still safe. Each later one comes with two descriptors, and is
answered with the id of a new worker. The worker talks on the first, and the second is told how it ended.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import select
import signal
import socket
import sys
from typing import Any, NoReturn

sys.dont_write_bytecode = True

import tunedb_libraries as libraries  # noqa: E402
import tunedb_worker  # noqa: E402

# The descriptor that waits for each worker's end, by the worker's id.
_endings: dict[int, int] = {}
# Each signal writes to this pipe. A handler alone would not run if its signal came just before a wait began.
_signalled, _signaller = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)


def _report_endings() -> None:
    os.read(_signalled, 1 << 16)
    for pid in list(_endings):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            code = os.waitstatus_to_exitcode(status)
            with contextlib.suppress(OSError), open(_endings.pop(pid), "w") as ending:
                print(max(0, -code), max(0, code), file=ending)


def _become_worker(group: int, settings: dict[str, Any], channel: int, ending: int) -> NoReturn:
    try:
        os.setpgid(0, group)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.set_wakeup_fd(-1)
        os.dup2(channel, 3)
        for descriptor in (channel, ending, _signalled, _signaller, *_endings.values()):
            os.close(descriptor)
        if settings["card"]:
            os.environ["CUDA_VISIBLE_DEVICES"] = settings["card"]
        sys.path[:] = json.loads(settings["path"])
        file, log = (os.fsdecode(bytes(settings[key])) for key in ("file", "log"))
        os.chdir(os.path.dirname(file))
        tunedb_worker.serve(file, log, None)
        # Taking the libraries apart, as a normal end does, can take as long as importing them.
        atexit._run_exitfuncs()
        os._exit(0)
    finally:
        os._exit(1)


def _fork(request: dict[str, Any], channel: int, ending: int) -> int:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGCHLD})
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(_signaller)
    sys.stdout.flush()
    if (pid := os.fork()) == 0:
        _become_worker(request["group"], request["worker"], channel, ending)
    os.close(channel)
    _endings[pid] = ending
    return pid


def main() -> None:
    requests = socket.socket(fileno=3)
    requests.set_inheritable(False)
    while True:
        if _signalled in select.select([3, _signalled], [], [])[0]:
            _report_endings()
            continue
        line, descriptors, _, _ = socket.recv_fds(requests, 1 << 16, 2)
        while line and not line.endswith(b"\n"):
            line += requests.recv(1 << 16)
        if not line:
            os._exit(0)
        request = json.loads(line)
        answer = _fork(request, *descriptors) if descriptors else libraries.import_ahead(request)
        requests.sendall(json.dumps(answer).encode() + b"\n")


if __name__ == "__main__":
    main()
