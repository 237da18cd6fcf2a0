"""Each program that ctest knows counts as one test."""

import json
import re
from collections import Counter

from harness import add_test, execute, options, test


def run_unit(store, name):
    store.last_command = f"cd {options.build}; ctest --output-on-failure -R {name}"
    result = execute(["ctest", "--output-on-failure", "-R", f"^{re.escape(name)}$"], options.build)
    assert result.status == 0, result.stdout + result.stderr


for unit in json.loads(execute(["ctest", "--show-only=json-v1"], options.build).stdout)["tests"]:
    add_test(f"units/{unit['name']}", run_unit, unit["name"])


@test()
def no_two_layers_define_one_name(store):
    """The linker takes the first that it finds in the layers' archives, and says nothing."""
    archives = [*options.build.glob("*/libusql_*.a"), *options.build.glob("src/*/libusql_*.a")]
    listing = execute(["nm", "--defined-only", "--extern-only", *map(str, archives)], store.path).stdout
    names = Counter(re.findall(r"(?m)^\w+ [TDBR] (\w+)$", listing))
    assert "arena_grow" in names and [name for name, count in names.items() if count > 1] == []
