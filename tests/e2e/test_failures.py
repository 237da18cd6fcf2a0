"""What a job that fails, or is stopped, reports and leaves behind."""

import os
import signal
import subprocess
import time

import events
from harness import ENVIRONMENT, HANG_SECONDS, expect_equal, options, test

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


@test("SIGINT", "SIGTERM", "SIGUSR1")
def a_stopped_job_leaves_nothing(store, name):
    endless = "@r = SELECT COUNT(*) AS n FROM @events AS a CROSS JOIN @events AS b CROSS JOIN @events AS c;"
    events.write(store, events.lines(20_000), endless + 'OUTPUT @r TO "/new/out.csv" USING Outputters.Csv();')
    before = store.files()
    with subprocess.Popen(
        [options.build / "usql-mpi", "job.usql"],
        cwd=store.path,
        env={**os.environ, **ENVIRONMENT},
        preexec_fn=lambda: signal.signal(signal.Signals[name], signal.SIG_DFL),  # a shell may have ignored it
    ) as job:
        try:
            deadline = time.monotonic() + HANG_SECONDS
            while not any(store.path.glob("new/.*")) and time.monotonic() < deadline:
                time.sleep(0.02)
            job.send_signal(signal.Signals[name])
            assert job.wait(HANG_SECONDS) == -signal.Signals[name], job.returncode
        finally:
            job.kill()
    expect_equal(sorted(store.files()), sorted(before), "the files")
    assert not (store.path / "new").exists()
