"""JSON files that are large enough to be sampled and spread over ranks, against Python's json."""

import gzip
import json

from harness import expect_equal, test

ROWS = 30000


def as_text(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def make_records():
    return [{"id": n, "text": f'é"{n * n}\n', "tags": {"a": [n, None], "b": []}} for n in range(ROWS)]


def write_gzip(store, name, text):
    (store.path / name).write_bytes(gzip.compress(text.encode(), 1))


@test(1, 3)
def compressed_files_and_late_columns(store, ranks):
    records = make_records()
    write_gzip(store, "1.json.gz", "\n".join(map(json.dumps, records)))
    write_gzip(store, "2.json.gz", json.dumps(records))
    late = [{"id": n, "empty": None} for n in range(ROWS)] + [{"id": 0.5, "empty": True, "new": "x"}]
    store.write("late.jsonl", "\n".join(map(json.dumps, late)))
    store.write(
        "job.usql",
        """@t = EXTRACT id int, text string, tags SQL.MAP<string, SQL.ARRAY<long?>>
                FROM "/{*}.json.gz" USING Extractors.Json();
           OUTPUT @t TO "/copy.out" USING Outputters.Json();
           @late = EXTRACT * FROM "/late.jsonl" USING Extractors.Json();
           OUTPUT @late TO "/late.out" USING Outputters.Json();""",
    )
    store.run("--extent-size", "40K", "job.usql", ranks=ranks)
    expect_equal(store.read("copy.out").split("\n"), [*map(as_text, records * 2), ""], "copy.out")
    widened = [as_text({**record, "new": record.get("new")}) for record in late]
    expect_equal(store.read("late.out").splitlines(), widened, "late.out")


@test(3)
def fault_in_a_spread_file(store, ranks):
    lines = list(map(json.dumps, make_records()))
    lines[20000] = lines[25000] = '{"id": 1,, }'
    write_gzip(store, "in.jsonl.gz", "\n".join(lines))
    store.write(
        "job.usql",
        """@t = EXTRACT id int FROM "/in.jsonl.gz" USING Extractors.Json();
           OUTPUT @t TO "/out.csv" USING Outputters.Csv();""",
    )
    error = store.run("--extent-size", "40K", "job.usql", ranks=ranks, status=1).error()
    assert "in.jsonl.gz:20001: error: invalid JSON at byte 10 of the line" in error, error
