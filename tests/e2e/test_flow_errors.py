"""Mistakes in the use of --flow, and in the statements of a Data Accelerator script."""

from harness import Store, test

FLOW = """{"input": {"path": "in.json", "format": "json"},
           "reference": {"sites": {"path": "absent.csv", "format": "csv"}},
           "sinks": {"out": {"format": "json", "path": "out.json"}}}"""


@test()
def the_option_goes_with_the_dialect(store: Store) -> None:
    store.write("flow.json", FLOW)
    store.write("job.usql", "DECLARE @a = 1;")
    store.write("job.sql", "--DataXQuery--\nT = SELECT 1")
    for arguments, message in [
        (["job.sql"], "needs --flow"),
        (["--flow", "flow.json", "job.usql"], "'job.usql' is U-SQL"),
        (["--flow", "other.json", "job.sql"], "cannot read the flow file 'other.json'"),
        (["--flow", "flow.json", "--param", "a=1", "job.sql"], "takes no --param"),
        (["--flow", "flow.json", "job.sql"], "in.json"),
    ]:
        error = store.run("--check", *arguments, status=2).error()
        assert message in error, error


@test()
def each_mistake_is_reported_once(store: Store) -> None:
    statements = {
        "--DataXQuery--": "",
        "OUTPUT First TO ouy;": "declares no sink 'ouy'; did you mean 'out'?",
        "First = SELECT 1 AS a;": "",
        "FIRST = SELECT 2 AS a;": "the table 'FIRST' is already defined, at line 3",
        "Sites = SELECT 3 AS a;": "is already the name of a reference table",
        "B = SELECT * FROM Frist;": "no table 'Frist' is defined before this; did you mean 'First'?",
        "C = SELECT (;": "expected an expression",
        "D = SELECT * FROM B;": "",
        "E = SELECT * FROM First TIMEWINDOW('1 day');": "only DataXProcessedInput",
        "F = SELECT * FROM DataXProcessedInput TIMEWINDOW('1 day');": "needs a timestampColumn",
        "G = SELECT * FROM dataxrawinput;": "DataXRawInput belongs to a running stream",
        "H = SELECT * FROM sites;": "absent.csv",
        "OUTPUT C TO out;": "",
    }
    store.write("flow.json", FLOW)
    store.write("in.json", '{"a":\n')  # the script's mistakes go before the input's
    store.write("job.sql", "\n".join(statements))
    report = store.run("--check", "--flow", "flow.json", "job.sql", status=2).stderr
    errors = [line for line in report.splitlines() if "error:" in line]
    wanted = [(number, message) for number, message in enumerate(statements.values(), 1) if message]
    assert len(errors) == len(wanted), report
    for error, (number, message) in zip(errors, wanted):
        assert error.startswith(f"job.sql:{number}:") and message in error, error
