"""Run the tests of every test_*.py in this folder. test_units.py brings in the unit tests."""

from __future__ import annotations

import argparse
import importlib
import os
import re
import shutil
import sys
import tempfile
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import HERE, Skip, Store, options, tests


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def parse_options() -> None:
    parser = argparse.ArgumentParser(prog="scripts/test", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="run only the tests whose names hold one of these")
    add("--build", type=Path, default=HERE.parents[1] / "build", help="the folder that holds usql-mpi")
    add("--seeds", type=seed_range, default="1-16", help="of the random tests: N or N-M (%(default)s)")
    add("--jobs", type=int, default=min(8, len(os.sched_getaffinity(0))), help="tests at a time")
    add("--no-skips", action="store_true", help="fail a test that cannot run")
    add("--without", metavar="REGEX", help="leave out the tests whose names have a match")
    add("--list", action="store_true", help="print the tests' names")
    parser.parse_args(namespace=options)
    options.build = options.build.resolve()


def run_test(name: str) -> tuple[str, str]:
    """Returns the outcome and what to say of it. The folder of a failed test is kept."""
    store = Store(Path(tempfile.mkdtemp(prefix="usql-test-")))
    outcome = "passed", ""
    try:
        tests[name](store)
    except Skip as reason:
        outcome = "failed" if options.no_skips else "skipped", str(reason)
    except Exception as error:
        said = str(error) if isinstance(error, AssertionError) and error.args else traceback.format_exc()
        return "failed", f"{said.rstrip()}\n    to repeat: cd {store.path}; {store.last_command}"
    shutil.rmtree(store.path)
    return outcome


def main() -> int:
    parse_options()
    for path in sorted(HERE.glob("test_*.py")):
        importlib.import_module(path.stem)
    names = [name for name in tests if any(part in name for part in options.names or [""])]
    if options.without:
        names = [name for name in names if not re.search(options.without, name)]
    if options.list:
        print("\n".join(names))
        return 0
    print(f"Running {len(names)} tests", flush=True)
    counts, skips = Counter(), Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for name, (outcome, message) in zip(names, pool.map(run_test, names)):
            counts[outcome] += 1
            if outcome == "failed":
                print(f"FAIL {name}: {message}", flush=True)
            if outcome == "skipped":
                skips[name.partition("[")[0], message] += 1
    for (name, reason), count in skips.items():
        print(f"SKIP {name} ({count}): {reason}")
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] or not names else 0


if __name__ == "__main__":
    sys.exit(main())
