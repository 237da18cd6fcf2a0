"""Each folder NAME of docs/examples has a NAME.usql, or a NAME.sql and a flow.json, that writes into out/
what expected/ holds."""

import shutil

from harness import HERE, add_test, expect_equal


def run_example(store, folder, ranks):
    shutil.copytree(folder, store.path, dirs_exist_ok=True)
    has_flow = (folder / "flow.json").exists()
    arguments = ["--flow", "flow.json", f"{folder.name}.sql"] if has_flow else [f"{folder.name}.usql"]
    store.run(*arguments, ranks=ranks)
    names = sorted(path.name for path in (folder / "expected").iterdir())
    expect_equal(sorted(path.name for path in (store.path / "out").iterdir()), names, "outputs")
    for name in names:
        end = "\n" if has_flow and name.endswith(".json") else "\r\n"
        expect_equal(store.lines(f"out/{name}", end), store.read(f"expected/{name}").splitlines(), name)


for example in sorted(path for path in (HERE.parents[1] / "docs/examples").iterdir() if path.is_dir()):
    for count in (1, 2):
        add_test(f"examples/{example.name}[{count}]", run_example, example, count)
