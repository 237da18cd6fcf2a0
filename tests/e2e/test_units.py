"""Each program that ctest knows counts as one test."""

import json
import re

from harness import add_test, execute, options


def run_unit(store, name):
    store.last_command = f"cd {options.build}; ctest --output-on-failure -R {name}"
    result = execute(["ctest", "--output-on-failure", "-R", f"^{re.escape(name)}$"], options.build)
    assert result.status == 0, result.stdout + result.stderr


for unit in json.loads(execute(["ctest", "--show-only=json-v1"], options.build).stdout)["tests"]:
    add_test(f"units/{unit['name']}", run_unit, unit["name"])
