"""Faults at each step of a commit, and what the next job makes of them.

For more kills at random moments: scripts/test --seeds 1-200 commit/random_kills
"""

import errno
import itertools
import os
import random
import shutil
import signal
import subprocess
import threading
import time
from tempfile import TemporaryDirectory

import events
import jobs
from harness import HERE, Store, expect_equal, options, test

EVERY_CALL = "rename link unlink mkdir rmdir fsync fdatasync pwrite"
ROWS = '@r = SELECT * FROM (VALUES ("x", 1), ("y", 2)) AS t(k, v);\n'
JOB = ROWS + "".join(
    f'OUTPUT @r TO "{path}" ORDER BY v USING Outputters.Csv();\n'
    for path in ("/a.csv", "/new/b.csv", "/set/{k}.csv")
)
OLD = {"a.csv": b"old a", "set/x.csv": b"old x"}
BOTH = b'"x",1\r\n"y",2\r\n'
NEW = {"a.csv": BOTH, "new/b.csv": BOTH, "set/x.csv": b"1\r\n", "set/y.csv": b"2\r\n"}
SECOND_OUTPUT = 4  # the rename that puts it in place: two come first that gather the set's files

shim_folder = TemporaryDirectory(prefix="usql-shim-")
shim_lock = threading.Lock()


def fault(store, calls, at, **how):
    """The environment in which call number `at` raises SIGNAL or fails with ERRNO."""
    shim = f"{shim_folder.name}/shim.so"
    with shim_lock:
        if not os.path.exists(shim):
            subprocess.run(
                ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", shim, HERE / "fault_shim.c"], check=True
            )
    settings = {
        "ROOT": store.path.resolve(),
        "CALLS": f" {calls} ",
        "AT": at,
        **{k: int(v) for k, v in how.items()},
    }
    return {
        "LD_PRELOAD": shim,
        "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
        **{f"FAULT_{name}": str(value) for name, value in settings.items()},
    }


def reset(store, job=JOB):
    shutil.rmtree(store.path)
    store.write("job.usql", job)
    store.write("next.usql", ROWS + 'OUTPUT @r TO "/next.txt" USING Outputters.Csv();')
    for name, text in OLD.items():
        store.write(name, text.decode())


def outputs(store):
    return {name: text for name, text in store.files().items() if name.endswith(".csv")}


def run(store, env, script="job.usql"):
    with jobs.started(store, script, env=env) as job:
        return jobs.end(job)


def recover(store):
    store.run("next.usql", env={"ASAN_OPTIONS": "detect_leaks=0"})
    expect_equal(jobs.hidden_names(store.path), [], "what is left")
    return outputs(store)


def kill_amid_renames(store, job=JOB, at=SECOND_OUTPUT):
    reset(store, job)
    assert run(store, fault(store, "rename", at, SIGNAL=signal.SIGKILL))[0] == -signal.SIGKILL
    assert outputs(store) == {**OLD, "a.csv": BOTH}, outputs(store)


@test()
def a_kill_at_each_step_leaves_all_old_or_all_new(store):
    outcomes = []
    for at in itertools.count(1):
        reset(store)
        if run(store, fault(store, EVERY_CALL, at, SIGNAL=signal.SIGKILL))[0] == 0:
            break
        for name, text in outputs(store).items():
            assert text in (OLD.get(name), NEW[name]), f"step {at}: {name} holds {text}"
        outcomes.append(recover(store))
        assert (store.path / "new").exists() == (outcomes[-1] == NEW), f"step {at}"
    old_count = outcomes.count(OLD)
    assert 0 < old_count < len(outcomes) - len(NEW)
    expect_equal(outcomes, [OLD] * old_count + [NEW] * (len(outcomes) - old_count), "outputs after each kill")
    assert outputs(store) == NEW and not jobs.hidden_names(store.path)


@test("ENOSPC", "SIGTERM")
def a_fault_at_each_step_needs_no_recovery(store, name):
    how = {"ERRNO": errno.ENOSPC} if name == "ENOSPC" else {"SIGNAL": signal.SIGTERM}
    for call in ("rename", "fdatasync", "pwrite" if name == "ENOSPC" else "mkdir"):
        for at in itertools.count(1):
            reset(store)
            status, stderr = run(store, fault(store, call, at, **how))
            assert outputs(store) == (OLD if status else NEW), f"{call} {at}: {outputs(store)}"
            expect_equal(jobs.hidden_names(store.path), [], f"what is left after {call} {at}")
            if status == 0:
                break
            assert status == -signal.SIGTERM or "No space left" in stderr, stderr
        assert at > 1 or name == "SIGTERM"


@test()
def recovery_may_be_killed_too(store):
    for at in itertools.count(1):
        kill_amid_renames(store)
        status, _ = run(store, fault(store, "rename unlink", at, SIGNAL=signal.SIGKILL), "next.usql")
        assert recover(store) == NEW, f"step {at}"
        if status == 0:
            break


@test()
def recovery_comes_before_the_inputs_are_listed(store):
    kill_amid_renames(store)
    before = store.files()
    store.run("--check", "next.usql")
    store.run("--explain", "next.usql")
    assert store.files() == before
    store.write(
        "read.usql",
        '@r = EXTRACT v int FROM "/set/{*}" USING Extractors.Csv();'
        'OUTPUT @r TO "/read.txt" ORDER BY v USING Outputters.Csv();',
    )
    store.run("read.usql")
    expect_equal(store.lines("read.txt"), ["1", "2"], "the rows")


@test()
def recovery_keeps_what_was_written_since(store):
    kill_amid_renames(store)
    store.write("new/b.csv", "mine")
    store.write("set/x.csv", "OLD X")
    os.utime(store.path / "set/x.csv", (2e9, 2e9))
    assert recover(store) == {**NEW, "new/b.csv": b"mine", "set/x.csv": b"OLD X"}


@test("mv", "cp -a", "cp -r")
def recovery_follows_the_data_root(store, command):
    first, second = Store(store.path / "first"), Store(store.path / "second")
    first.path.mkdir()
    outside = store.path / "z.csv"
    kill_amid_renames(first, JOB + f'OUTPUT @r TO "file://{outside}" USING Outputters.Csv();')
    subprocess.run([*command.split(), first.path, second.path], check=True)
    assert recover(second) == NEW
    assert outside.exists() == (command == "mv")
    if command != "mv":
        assert recover(first) == NEW
    assert outside.read_bytes() == BOTH and not jobs.hidden_names(store.path)


@test()
def a_journal_that_another_user_could_have_written_is_ignored(store):
    kill_amid_renames(store)
    [journal] = (path for path in store.path.glob(".usql-*") if path.name.count("-") == 2)
    before = {**store.files(), "next.txt": BOTH}
    journal.chmod(0o620)
    store.run("next.usql")
    assert store.files() == before
    journal.chmod(0o600)
    if os.geteuid() == 0:
        os.chown(journal, 12345, -1)
        store.run("next.usql")
        assert store.files() == before
        os.chown(journal, 0, -1)
    assert recover(store) == NEW


@test()
def a_live_job_is_left_alone(store):
    reset(store)
    with jobs.started(store, "job.usql", env=fault(store, "rename", 1, SIGNAL=signal.SIGSTOP)) as job:
        jobs.wait_until(lambda: jobs.state_of(job.pid) in "TZ", "the job to stop")
        before = jobs.hidden_names(store.path)
        store.run("next.usql")
        assert before and jobs.hidden_names(store.path) == before
        job.send_signal(signal.SIGCONT)
        assert jobs.end(job)[0] == 0
    assert outputs(store) == NEW


@test()
def a_read_only_data_root_has_its_journal_elsewhere(store):
    reset(store, JOB.replace('TO "', f'TO "file://{store.path}'))
    store.write("next.usql", ROWS + f'OUTPUT @r TO "file://{store.path}/next.txt" USING Outputters.Csv();')
    (store.path / "root").mkdir()
    state = {
        "FAULT_READ_ONLY": str(store.path.resolve() / "root"),
        "XDG_STATE_HOME": str(store.path / "state"),
    }
    env = {**state, **fault(store, "rename", SECOND_OUTPUT, SIGNAL=signal.SIGKILL)}
    with jobs.started(store, "--data-root", "root", "job.usql", env=env) as job:
        assert jobs.end(job)[0] == -signal.SIGKILL
    assert jobs.hidden_names(store.path / "state") and not os.listdir(store.path / "root")
    store.run("--data-root", "root", "next.usql", env=state)
    assert outputs(store) == NEW and not jobs.hidden_names(store.path)


@test()
def random_kills(store):
    """Few by default: the first 16 seeds give 4 kills, and more give one each."""
    paths = ("/a.csv", "/new/b.csv", "/set/{part}.csv")
    script = "@r = SELECT *, key % 40 AS part FROM @events;" + "".join(
        f'OUTPUT @r TO "{path}" ORDER BY key USING Outputters.Csv();' for path in paths
    )
    rows = "\n".join(events.lines(20_000))

    def run_until(delay, victim):
        reset(store, events.EXTRACT.replace(".csv", ".txt") + script)
        store.write("events.txt", rows)
        with jobs.started(store, "job.usql", ranks=3, env={"ASAN_OPTIONS": "detect_leaks=0"}) as job:
            jobs.wait_until(lambda: (store.path / "new").exists() or job.poll() is not None, "the start")
            start = time.monotonic()
            if delay is None:
                jobs.wait_until(lambda: not any(store.path.glob(".usql-*")), "the commit")
            else:
                time.sleep(delay)
                jobs.kill_ranks(job, victim)
            return time.monotonic() - start, jobs.end(job)[0]

    seconds, status = run_until(None, None)
    new = outputs(store)
    assert status == 0 and len(new) == 43
    for seed in options.seeds[:: 4 if len(options.seeds) <= 16 else 1]:
        dice = random.Random(seed)
        _, status = run_until(dice.uniform(0, seconds), dice.choice([0, 0, 1, 2, "all"]))
        for name, text in outputs(store).items():
            assert text in (OLD.get(name), new[name]), f"seed {seed}: {name} is partial"
        assert recover(store) in ([OLD, new] if status else [new]), f"seed {seed}: old and new are mixed"
