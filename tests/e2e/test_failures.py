"""What a job that fails, or is stopped, reports and leaves behind."""

import os
import resource
import signal

import events
import jobs
from harness import expect_equal, test

COPY = 'OUTPUT @events TO "/out.csv" USING Outputters.Csv();'


@test("1K", "1M")
def an_earlier_row_fails_first_at_any_extent_size(store, size):
    rows = events.lines(1000)
    rows[600] = '600,x,"bad"'
    script = 'OUTPUT (SELECT key / (id - 500) AS q FROM @events) TO "/out.csv" USING Outputters.Csv();'
    events.write(store, rows, script)
    message = store.run("--extent-size", size, "job.usql", ranks=2, status=1).error()
    assert "division by zero" in message, message


@test("job.usql", "events.csv", "out.csv")
def statistics_never_overwrite_the_jobs_files(store, name):
    events.write(store, events.lines(3), COPY)
    store.write("out.csv", "old")
    message = store.run("--stats", name, "job.usql", status=2).error()
    assert "--stats" in message and name in message, message


def write_endless_job(store):
    endless = "@r = SELECT COUNT(*) AS n FROM @events AS a CROSS JOIN @events AS b CROSS JOIN @events AS c;"
    events.write(store, events.lines(20_000), endless + 'OUTPUT @r TO "/new/out.csv" USING Outputters.Csv();')


@test("SIGINT", "SIGTERM", "SIGUSR1")
def a_stopped_job_leaves_nothing(store, name):
    write_endless_job(store)
    before = store.files()
    with jobs.started(store, "job.usql") as job:
        jobs.wait_until(lambda: any(store.path.glob("new/.*")), "the hidden file")
        job.send_signal(signal.Signals[name])
        assert jobs.end(job)[0] == -signal.Signals[name], job.returncode
    expect_equal(sorted(store.files()), sorted(before), "the files")
    assert not (store.path / "new").exists()


@test("SIGINT mpirun", "SIGKILL mpirun", "SIGKILL 0", "SIGTERM 1")
def a_signal_to_one_process_ends_all(store, variant):
    name, victim = variant.split()
    write_endless_job(store)
    with jobs.started(store, "job.usql", ranks=2) as job:
        jobs.wait_until(lambda: any(store.path.glob("new/.*")), "the hidden file")
        ranks = jobs.ranks_of(job)
        assert len(ranks) == 2
        jobs.send(job.pid if victim == "mpirun" else ranks[int(victim)], signal.Signals[name])
        assert jobs.end(job)[0] != 0
        jobs.wait_until(
            lambda: all(jobs.state_of(rank) == "Z" for rank in ranks.values()), "the ranks to end"
        )
    store.write("job.usql", events.EXTRACT + COPY)
    store.run("job.usql")
    expect_equal(sorted(os.listdir(store.path)), ["events.csv", "job.usql", "out.csv"], "the files")


@test()
def a_late_write_that_fails_does_not_let_a_later_bad_row_stand(store):
    """The second rank fails in the fourth piece, and then on writing the second, which cancels the third."""
    slow = [99_999] * 5000  # to compute, and then left out
    widths = slow + [3000] * 5000 + [300] * 10_000 + slow + slow[1:] + ["first"] + ["later"] * 10_000
    store.write("in.csv", "".join(f"{width:0>5}\n" for width in widths))
    store.write(
        "job.usql",
        """@a = EXTRACT width int FROM "/in.csv" USING Extractors.Csv();
           @b = SELECT "".PadRight(width) AS text FROM @a WHERE "".PadRight(width).Length < 5000;
           OUTPUT @b TO "/out.csv" USING Outputters.Csv();""",
    )
    limit = (16 << 20,) * 2
    with jobs.started(
        store,
        *("job.usql", "--extent-size", "60000"),
        ranks=2,
        prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    ) as job:
        status, stderr = jobs.end(job)
    assert status == 1 and ("File too large" in stderr or '"first"' in stderr), stderr


@test("out.csv", "{one}.csv")
def an_output_that_does_not_fit_leaves_the_old_one(store, path):
    wide = 'SELECT "out" AS one, note.PadRight(2000) AS text FROM @events'
    events.write(store, events.lines(20_000), f'OUTPUT ({wide}) TO "/{path}" USING Outputters.Csv();')
    store.write("out.csv", "old")
    before = store.files()
    limit = (16 << 20,) * 2  # Open MPI's own files must fit
    with jobs.started(
        store, "job.usql", prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    ) as job:
        status, stderr = jobs.end(job)
    assert status == 1 and f"cannot write '{path}': File too large" in stderr, stderr
    assert store.files() == before and not jobs.hidden_names(store.path)
