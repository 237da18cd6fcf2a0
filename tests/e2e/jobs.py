"""Jobs that a test stops, kills or watches while they run."""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import ENVIRONMENT, HANG_SECONDS, options


@contextmanager
def started(store, *arguments, ranks=1, env=None, prepare=lambda: None):
    """Gives the launcher's process, or the engine's at one rank. `prepare` runs in it first."""

    def before_start():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            signal.signal(number, signal.SIG_DFL)  # a shell may have ignored it
        prepare()

    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []
    with TemporaryDirectory(prefix="usql-", ignore_cleanup_errors=True) as temporary:
        job = subprocess.Popen(
            [*launcher, options.build / "usql-mpi", "--data-root", store.path, *arguments],
            cwd=store.path,
            env={**os.environ, **ENVIRONMENT, "TMPDIR": temporary, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=before_start,
        )
        with job:
            try:
                yield job
            finally:
                for rank in ranks_of(job).values():
                    send(rank, signal.SIGKILL)
                job.kill()


def ranks_of(job):
    """The process id of each rank that the launcher has started so far."""
    ranks = {}
    with suppress(OSError):
        for task in Path(f"/proc/{job.pid}/task").iterdir() if job.poll() is None else ():
            for child in (task / "children").read_text().split():
                for setting in Path(f"/proc/{child}/environ").read_bytes().split(b"\0"):
                    if setting.startswith(b"OMPI_COMM_WORLD_RANK="):
                        ranks[int(setting.partition(b"=")[2])] = int(child)
    return ranks


def send(process_id, number):
    with suppress(ProcessLookupError):
        os.kill(process_id, number)


def kill_ranks(job, victim):
    """`victim` is a rank's number, or "all"."""
    for rank, process_id in ranks_of(job).items():
        if victim in (rank, "all"):
            send(process_id, signal.SIGKILL)


def end(job):
    """Waits until the launcher and every rank have closed their standard error. Gives the status, and
    what they printed other than progress."""
    stderr = job.communicate(timeout=HANG_SECONDS)[1]
    assert "Sanitizer" not in stderr and ": runtime error:" not in stderr, stderr
    return job.returncode, re.sub(r"(?m)^(wrote|after \d).*\n", "", stderr)


def state_of(process_id):
    """R, S, T and so on; Z once it has ended."""
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return "Z"


def wait_until(condition, what):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.005)


def hidden_names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob(".usql-*"))
