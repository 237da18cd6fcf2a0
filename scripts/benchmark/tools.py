"""Finds the programs that the benchmark needs, and runs them."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "usql-mpi"
PEERS = ("peers", ["duckdb-cli", "polars"])
SPARK = ("spark", ["pyspark", "openjdk=17"])


class BenchError(Exception):
    """A failure to report without a traceback."""


@dataclass(frozen=True)
class Outcome:
    printed: str
    seconds: float
    peak: int  # the largest resident size of the process, or of any one that it started, in bytes


def measure(command: Sequence[str], folder: Path | None, env: Mapping[str, str] | None) -> Outcome:
    """`env` adds to the environment."""
    with TemporaryFile("w+") as printed, TemporaryFile("w+") as errors:
        whole_env = {**os.environ, **(env or {})}
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=whole_env, stdin=subprocess.DEVNULL, stdout=printed, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        printed.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            what = shlex.join(command)[:300]
            raise BenchError(f"exit {process.returncode} from {what}\n{errors.read().strip()}")
        return Outcome(printed.read().strip(), seconds, usage.ru_maxrss << 10)


def run(command: Sequence[str], folder: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Returns what the command printed."""
    return measure(command, folder, env).printed


def installed(environment: str, packages: Sequence[str], program: str) -> str:
    """The path of a program in a conda-forge environment of our own, which is made on first use."""
    path = CACHE / environment / "bin" / program
    if not path.exists():
        if not shutil.which("micromamba"):
            raise BenchError(f"put {' and '.join(packages)} on PATH, or install micromamba")
        print(f"Installing {' and '.join(packages)} in {CACHE / environment}", flush=True)
        channel = ["--override-channels", "-c", "conda-forge"]
        run(["micromamba", "create", "-y", "-p", str(CACHE / environment), *channel, *packages])
    return str(path)


@cache
def duckdb() -> list[str]:
    """The DuckDB CLI, without the user's settings."""
    program = shutil.which("duckdb") or installed(*PEERS, "duckdb")
    return [program, "-no-init", "-batch", "-bail"]


def query(sql: str, folder: Path) -> list[list[str]]:
    printed = run([*duckdb(), "-list", "-noheader", "-c", sql], folder)
    return [line.split("|") for line in printed.splitlines()]


@cache
def python_with(module: str) -> str:
    """A Python that has the module, by its real path: a version manager's shim would add to the time."""
    try:
        return run(["python3", "-c", f"import {module}, sys; print(sys.executable)"])
    except BenchError:
        return installed(*(SPARK if module == "pyspark" else PEERS), "python3")
