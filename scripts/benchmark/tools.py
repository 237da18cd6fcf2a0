"""Finds the programs that the benchmark needs, and runs them."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "usql-mpi"
PEERS = CACHE / "peers"


class BenchError(Exception):
    """A failure to report without a traceback."""


def run(command: Sequence[str], folder: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Returns what the command printed. `env` adds to the environment."""
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise BenchError(f"exit {done.returncode} from {shlex.join(command)[:300]}\n{done.stderr.strip()}")
    return done.stdout.strip()


def installed_peer(program: str) -> str:
    """The path of a program in our own conda-forge environment, which is made on first use."""
    path = PEERS / "bin" / program
    if not path.exists():
        if not shutil.which("micromamba"):
            raise BenchError("put duckdb and a python3 that has polars on PATH, or install micromamba")
        print(f"Installing DuckDB and Polars in {PEERS}", flush=True)
        channel = ["--override-channels", "-c", "conda-forge"]
        run(["micromamba", "create", "-y", "-p", str(PEERS), *channel, "duckdb-cli", "polars"])
    return str(path)


@cache
def duckdb() -> list[str]:
    """The DuckDB CLI, without the user's settings."""
    program = shutil.which("duckdb") or installed_peer("duckdb")
    return [program, "-no-init", "-batch", "-bail"]


def query(sql: str, folder: Path) -> list[list[str]]:
    printed = run([*duckdb(), "-list", "-noheader", "-c", sql], folder)
    return [line.split("|") for line in printed.splitlines()]


@cache
def polars_python() -> str:
    """An interpreter that has Polars, by its real path: a version manager's shim would add to the time."""
    try:
        return run(["python3", "-c", "import polars, sys; print(sys.executable)"])
    except BenchError:
        return installed_peer("python3")
