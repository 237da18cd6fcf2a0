"""Each folder NAME of docs/examples has a NAME.usql, or a NAME.sql and a flow.json. That script, and then
those in queries/, write into out/ what expected/ holds."""

import shutil
from pathlib import Path

from harness import HERE, Skip, Store, add_test, expect_equal, options


def run_example(store: Store, folder: Path, ranks: int) -> None:
    has_code_behind = any(folder.glob("*.usql.cs"))
    if has_code_behind and not (options.build / "lib/usql-mpi").is_dir():
        raise Skip("usql-mpi was built without a .NET SDK")
    shutil.copytree(folder, store.path, dirs_exist_ok=True)
    has_flow = (folder / "flow.json").exists()
    arguments = ["--flow", "flow.json", f"{folder.name}.sql"] if has_flow else [f"{folder.name}.usql"]
    env = {"ASAN_OPTIONS": "detect_leaks=0"} if has_code_behind else None  # .NET is never unloaded
    store.run(*arguments, ranks=ranks, env=env)
    for query in sorted(folder.glob("queries/*.usql")):
        store.run(str(query.relative_to(folder)), ranks=ranks)
    names = sorted(path.name for path in (folder / "expected").iterdir())
    expect_equal(sorted(path.name for path in (store.path / "out").iterdir()), names, "outputs")
    for name in names:
        end = "\n" if has_flow and name.endswith(".json") else "\r\n"
        expect_equal(store.lines(f"out/{name}", end), store.read(f"expected/{name}").splitlines(), name)


for example in sorted(path for path in (HERE.parents[1] / "docs/examples").iterdir() if path.is_dir()):
    for count in (1, 2):
        add_test(f"examples/{example.name}[{count}]", run_example, example, count)
