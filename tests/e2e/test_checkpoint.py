"""Jobs that go on from their finished stages.

For more kills at random moments: scripts/test --seeds 1-200 checkpoint/random_kills
"""

import json
import os
import random
import shutil
import signal
import time

import events
import jobs
from harness import options, test
from test_commit import fault

ROWS = 30_000
# Stores of every kind, a join with a heavy key on both sides, and outputs in early and late stages.
JOB = """
DECLARE EXTERNAL @step int = 1;
@events = EXTRACT id int, key int, note string FROM "/events.txt"
          USING Extractors.Csv(rejectsTo: "/out/bad.csv");
@a = SELECT id, id % 2 == 0 ? 0 : key * @step AS k, note FROM @events;
@b = SELECT id < 3 ? 0 : key AS k, note AS other FROM @events;
@joined = SELECT a.id, a.note, b.other FROM @a AS a FULL OUTER JOIN @b AS b ON a.k == b.k;
@groups = SELECT id % 7 AS part, COUNT(*) AS n, MAX(other) AS last FROM @joined GROUP BY id % 7;
@small = SELECT e.id, g.n FROM @events AS e INNER JOIN @groups AS g ON e.id == g.part;
@early = SELECT id, note FROM @events WHERE id < 100;
@clock = SELECT DateTime.UtcNow AS now, @@JobInfo.Id AS job FROM @early WHERE id == 0;
@late = SELECT DateTime.UtcNow AS now, @@JobInfo.Id AS job FROM @small WHERE id == 0;
@set = SELECT id % 3 AS part, id FROM @early;
OUTPUT @early TO "/out/early.csv" USING Outputters.Csv();
OUTPUT @set TO "/out/{part}.csv" ORDER BY id USING Outputters.Csv();
OUTPUT @joined TO "/out/joined.csv" ORDER BY id, other USING Outputters.Csv();
OUTPUT @small TO "/out/small.csv" ORDER BY id USING Outputters.Csv();
OUTPUT @clock TO "/clock/early.csv" USING Outputters.Csv();
OUTPUT @late TO "/clock/late.csv" USING Outputters.Csv();
"""
ARGUMENTS = ("job.usql", "--checkpoint", "saved", "--memory", "4M")
QUICK = {"ASAN_OPTIONS": "detect_leaks=0"}


def prepare(store):
    """Gives the outputs of the job, run with no checkpoint."""
    rows = events.lines(ROWS)
    rows.insert(ROWS // 2, "a bad row")
    store.write("events.txt", "\n".join(rows))
    store.write("job.usql", JOB)
    store.run("job.usql")
    return take_outputs(store)


def take_outputs(store):
    assert store.read("clock/early.csv") == store.read("clock/late.csv"), "the stages had different clocks"
    files = {path.name: path.read_bytes() for path in (store.path / "out").iterdir()}
    shutil.rmtree(store.path / "out")
    shutil.rmtree(store.path / "clock")
    assert not (store.path / "saved").exists() and jobs.hidden_names(store.path) == []
    return files


def kill_after(store, stages, ranks=1):
    """The log is synced when it is cleared, for the job, and then for each stage."""
    env = fault(store, "fdatasync", 2 + stages, SIGNAL=signal.SIGKILL)
    with jobs.started(store, *ARGUMENTS, ranks=ranks, env=env) as job:
        return jobs.end(job)[0]


def go_on(store, *arguments, ranks=1):
    """Gives the first stage that ran, and what was said."""
    result = store.run(*ARGUMENTS, "--stats", "stats.json", *arguments, ranks=ranks, env=QUICK)
    return json.loads(store.read("stats.json"))["stages"][0]["stage"], result.stderr


@test()
def after_each_stage_at_another_rank_count_and_budget(store):
    wanted, stages = prepare(store), 1
    while kill_after(store, stages, ranks=3) != 0 and (store.path / "saved").exists():
        first, said = go_on(store, "--memory", ("1M", "1G")[stages % 2], ranks=(2, 4, 1)[stages % 3])
        assert take_outputs(store) == wanted, f"after stage {stages}"
        if first <= stages:  # the kill came in the commit
            break
        assert f"after stage {stages}" in said and first == stages + 1, said
        stages += 1
    assert stages > 8


def touch_input(store):
    """The same size and time of modification."""
    before = (store.path / "events.txt").stat()
    store.write("events.txt", store.read("events.txt").replace('number 5"', 'number 6"'))
    os.utime(store.path / "events.txt", ns=(before.st_atime_ns, before.st_mtime_ns))


def remove_stores(store):
    for path in store.path.glob("saved/*/store-*"):
        path.unlink()


CHANGES = {
    "input": touch_input,
    "script": lambda store: store.write("job.usql", JOB.replace("id < 100", "id < 101")),
    "parameter": lambda store: None,
    "lost files": remove_stores,
}


@test(*CHANGES)
def stale_work_is_not_used(store, change):
    prepare(store)
    assert kill_after(store, 3) != 0
    CHANGES[change](store)
    arguments = ["--param", "step=2"] if change == "parameter" else []
    first, said = go_on(store, *arguments)
    assert first == 1 and "starting anew" in said, said
    got = take_outputs(store)
    store.run("job.usql", *arguments)
    assert got == take_outputs(store)


MISGUESSED = """
@t = EXTRACT * FROM "/t.csv" USING Extractors.Csv();
@groups = SELECT col1, COUNT(*) AS n FROM @t GROUP BY col1;
OUTPUT @groups TO "/groups.csv" ORDER BY n USING Outputters.Csv();
"""


def write_misguessed_job(store):
    """The sample finds integers in a column of strings."""
    store.write("t.csv", "1000000,7\n" * 40_000 + "1,seven\n")
    store.write("job.usql", MISGUESSED)


@test()
def types_that_were_guessed_wrong(store):
    write_misguessed_job(store)
    assert kill_after(store, 3) != 0  # the log is started twice
    first, said = go_on(store)
    assert first == 2 and "after stage 1" in said, said
    assert store.lines("groups.csv") == ['"seven",1', '"7",40000']


@test()
def a_folder_that_is_refused_is_not_used(store):
    """Nor when the job is compiled again after that failure, since its types were guessed."""
    write_misguessed_job(store)
    said = store.run("job.usql", "--checkpoint", "t.csv", status=1).stderr
    assert "cannot keep a checkpoint in 't.csv'" in said, said


@test()
def permissions_suit_the_target_as_it_is_now(store):
    wanted = prepare(store)
    store.write("out/early.csv", "old")
    assert kill_after(store, 3) != 0
    (store.path / "out/early.csv").unlink()
    assert go_on(store)[0] == 4
    assert len({path.stat().st_mode for path in store.path.glob("out/*")}) == 1
    assert take_outputs(store) == wanted


@test()
def damage_is_found(store):
    wanted = prepare(store)
    assert kill_after(store, 3) != 0
    for path in store.path.glob("saved/*/store-*"):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 1
        path.write_bytes(content)
    with jobs.started(store, *ARGUMENTS) as job:
        status, said = jobs.end(job)
    assert status == 1 and "is damaged" in said and "run the job again" in said, said
    assert go_on(store)[0] == 1 and take_outputs(store) == wanted


@test()
def random_kills(store):
    """Few by default: the first 16 seeds give 2 kills, and more give one each."""
    wanted = prepare(store)

    def run_until(delay, victim, ranks):
        with jobs.started(store, *ARGUMENTS, ranks=ranks, env=QUICK) as job:
            jobs.wait_until(lambda: any(store.path.glob(".usql-*")) or job.poll() is not None, "the start")
            start = time.monotonic()
            jobs.wait_until(lambda: time.monotonic() - start > delay or job.poll() is not None, "the moment")
            seconds = time.monotonic() - start
            for rank, process_id in jobs.ranks_of(job).items():
                if victim in (rank, "all"):
                    jobs.send(process_id, signal.SIGKILL)
            jobs.end(job)
            return seconds

    seconds = run_until(float("inf"), None, 3)
    assert take_outputs(store) == wanted
    for seed in options.seeds[:: 8 if len(options.seeds) <= 16 else 1]:
        dice = random.Random(seed)
        run_until(dice.uniform(0, seconds), dice.choice([0, 0, 1, "all"]), dice.choice([2, 3]))
        for path in store.path.glob("out/[!.]*"):
            assert path.read_bytes() == wanted[path.name], f"seed {seed}: {path.name} is partial"
        go_on(store, ranks=dice.choice([1, 2, 4]))
        if (store.path / "saved").exists():  # a job that died before it logged that it had made the folder
            (store.path / "saved").rmdir()
        assert take_outputs(store) == wanted, f"seed {seed}"
