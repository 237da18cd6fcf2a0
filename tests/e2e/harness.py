"""What every end-to-end test uses: the list of tests, a scratch data root, and a way to run the engine."""

from __future__ import annotations

import argparse
import os
import shlex
import signal
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
HANG_SECONDS = 300
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # or mpirun sleeps for two seconds after a job that fails
    # Open MPI is built without frame pointers, and the suppressions need its frames.
    "ASAN_OPTIONS": "fast_unwind_on_malloc=0",
    "LSAN_OPTIONS": f"suppressions='{HERE / 'open-mpi.supp'}':print_suppressions=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}

options = argparse.Namespace()  # run.py's command line, parsed before any test module is imported
tests: dict[str, Callable[[Store], None]] = {}


class Skip(Exception):
    """The test cannot run here."""


def add_test(name: str, function: Callable[..., None], *arguments) -> None:
    assert name not in tests, f"two tests are named {name}"
    tests[name] = lambda store: function(store, *arguments)


def test(*variants):
    """Registers function(store), or function(store, variant) once for each variant."""

    def register(function):
        name = f"{function.__module__.removeprefix('test_')}/{function.__name__}"
        for variant in variants:
            add_test(f"{name}[{variant}]", function, variant)
        if not variants:
            add_test(name, function)
        return function

    return register


def expect_equal(got: Sequence, wanted: Sequence, what: str) -> None:
    """Compares lists, showing only the first difference."""
    for index, (mine, theirs) in enumerate(zip_longest(got, wanted, fillvalue="<nothing>"), 1):
        assert mine == theirs, (
            f"{what}: item {index} is {mine!r:.300}, not {theirs!r:.300} "
            f"({len(got)} items, {len(wanted)} wanted)"
        )


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    def error(self) -> str:
        """The first line of the one error that a failed job prints, whatever the rank count."""
        lines = [line for line in self.stderr.splitlines() if "error:" in line]
        assert len(lines) == 1, f"{len(lines)} errors were printed:\n{self.stderr}"
        return lines[0]


class Store:
    """A folder that is the working directory and the data root of a test."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.last_command = ""

    def write(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(text.encode())

    def read(self, name: str) -> str:
        assert (self.path / name).is_file(), f"{name} was not written"
        return (self.path / name).read_bytes().decode()

    def lines(self, name: str, end: str = "\r\n") -> list[str]:
        """The rows of an output, each of which must have this end."""
        *lines, rest = self.read(name).split(end)
        assert rest == "", f"{name} ends in {rest[-80:]!r}, not in {end!r}"
        return lines

    def files(self) -> dict[str, bytes]:
        """Every file, hidden ones too."""
        paths = (path for path in self.path.rglob("*") if path.is_file())
        return {str(path.relative_to(self.path)): path.read_bytes() for path in paths}

    def run(self, *arguments: str, ranks: int = 1, status: int = 0, mpirun=(), env=None) -> Result:
        """Runs the engine, with no launcher at one rank. A job that fails must leave every file as it was."""
        command = [str(options.build / "usql-mpi"), *arguments]
        if ranks > 1:
            command[:0] = ["mpirun", "--oversubscribe", "--bind-to", "none", *mpirun, "-n", str(ranks)]
        if ranks > 2:  # telling our leaks from Open MPI's costs a second for each rank
            env = {"ASAN_OPTIONS": "detect_leaks=0", **(env or {})}
        self.last_command = shlex.join(command)
        before = self.files() if status != 0 else {}
        result = execute(command, self.path, env)
        assert "Sanitizer" not in result.stderr and ": runtime error:" not in result.stderr, result.stderr
        assert result.status == status, f"exit {result.status}, not {status}:\n{result.stderr}"
        if status != 0:
            changed = {name for name, _ in before.items() ^ self.files().items()}
            assert not changed, f"a failed job changed {sorted(changed)}"
        return result


def execute(command: Sequence[str], folder: Path, env=None) -> Result:
    inherited = {name: value for name, value in os.environ.items() if name != "USQL_DATA_ROOT"}
    # Launchers that run side by side race to make and remove a shared folder, so each gets its own.
    with TemporaryDirectory(prefix="usql-") as temporary:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={**ENVIRONMENT, **inherited, "TMPDIR": temporary, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        try:
            stdout, stderr = process.communicate(timeout=HANG_SECONDS)
        except subprocess.TimeoutExpired:
            stop(process)
            raise AssertionError(f"no end after {HANG_SECONDS} s") from None
    return Result(process.returncode, stdout, stderr)


def stop(process: subprocess.Popen) -> None:
    process.send_signal(signal.SIGTERM)  # first, so that mpirun can end its ranks
    try:
        process.wait(timeout=10)
    except subprocess.TimeoutExpired:
        process.kill()
