"""Runs the jobs written out in cases/*.txt, each at several rank counts and extent sizes.

A line `## NAME` starts a case, which is one run of job.usql. Blocks before a file's first case belong to all
its cases. A block is a line that starts with `-- ` and the lines after it, less blank ones at its end:

    -- script [crlf] [bom]          job.usql, after any script that the file's cases share
    -- flow                         flow.json, given with --flow; a case's own replaces the shared one
    -- write PATH [crlf] [bom]      an input file
    -- options WORD...              more arguments for usql-mpi
    -- rows PATH [any-order] [lf]   an output's lines, which end in CRLF unless `lf` is given; the job may
                                    write nothing but these and the catalog
    -- error STATUS                 the job fails; each line is a pattern that its message must match

`<TAB>` stands for a tab. Lines that start with `# ` are comments. A script with a flow is in the Data
Accelerator dialect, and gets `--DataXQuery--` as its first line.
"""

import re
import shlex
from dataclasses import dataclass

from harness import HERE, add_test, expect_equal

LAYOUTS = {1: [], 2: ["--extent-size", "1"], 5: ["--extent-size", "23"]}  # ranks: options
FLAGS = {"flow": set(), "script": {"crlf", "bom"}, "write": {"crlf", "bom"}, "rows": {"any-order", "lf"}}


@dataclass
class Block:
    kind: str
    words: list
    lines: list

    def text(self):
        end = "\r\n" if "crlf" in self.words else "\n"
        return "\ufeff" * ("bom" in self.words) + "".join(line + end for line in self.lines)


def parse_block(text):
    heading, *lines = text.replace("<TAB>", "\t").rstrip("\n").split("\n")
    kind, *words = shlex.split(heading)
    if kind not in ("options", "error"):
        assert kind in FLAGS and set(words[kind != "script" :]) <= FLAGS[kind], f"bad block: {heading}"
    return Block(kind, words, lines)


def parse_blocks(text):
    return [parse_block(part) for part in re.split(r"(?m)^-- ", text)[1:]]


def parse_cases(path):
    text = re.sub(r"(?m)^# .*\n", "", path.read_text("utf-8"))
    shared, *parts = re.split(r"(?m)^## (.*)\n", text)
    return [(name, parse_blocks(shared + body)) for name, body in zip(parts[::2], parts[1::2])]


def of_kind(blocks, kind):
    return [block for block in blocks if block.kind == kind]


def check_failure(store, error, arguments, ranks):
    result = store.run(*arguments, ranks=ranks, status=int(error.words[0]))
    result.error()
    for pattern in error.lines:
        assert re.search(pattern, result.stderr, re.MULTILINE), f"no /{pattern}/ in:\n{result.stderr}"


def check_success(store, outputs, arguments, ranks):
    assert outputs, "the case expects nothing"
    names = {*store.files(), *(output.words[0] for output in outputs)}
    store.run(*arguments, ranks=ranks)
    for output in outputs:
        arrange = sorted if "any-order" in output.words else list
        end = "\n" if "lf" in output.words else "\r\n"
        got = [line for row in store.lines(output.words[0], end) for line in row.split("\n")]
        expect_equal(arrange(got), arrange(output.lines), output.words[0])
    files = [name for name in store.files() if not name.startswith("_catalog_/")]
    expect_equal(sorted(files), sorted(names), "files")


def run_case(store, blocks, ranks):
    flows = of_kind(blocks, "flow")
    marker = "--DataXQuery--\n" if flows else ""
    store.write("job.usql", marker + "".join(block.text() for block in of_kind(blocks, "script")))
    for block in of_kind(blocks, "write"):
        store.write(block.words[0], block.text())
    chosen = [word for block in of_kind(blocks, "options") for word in block.words]
    if flows:
        store.write("flow.json", flows[-1].text())
        chosen += ["--flow", "flow.json"]
    arguments = [*LAYOUTS[ranks], *chosen, "job.usql"]
    if errors := of_kind(blocks, "error"):
        check_failure(store, errors[0], arguments, ranks)
    else:
        check_success(store, of_kind(blocks, "rows"), arguments, ranks)


for path in sorted((HERE / "cases").glob("*.txt")):
    for name, case in parse_cases(path):
        # A job that does not compile is never split, so one run under mpirun is enough.
        compiles = not any(error.words == ["2"] for error in of_kind(case, "error"))
        for count in list(LAYOUTS)[: None if compiles else 2]:
            add_test(f"{path.stem}/{name}[{count}]", run_case, case, count)
