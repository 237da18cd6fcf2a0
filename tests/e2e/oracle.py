"""A conversation with one DuckDB CLI process."""

import json
import shutil
import subprocess

from harness import Skip


class DuckDb:
    def __init__(self, folder):
        if not shutil.which("duckdb"):
            raise Skip("duckdb, which gives the expected rows, is not on PATH (conda-forge: duckdb-cli)")
        self.process = subprocess.Popen(
            ["duckdb", "-no-init", "-batch", "-bail", "-list", "-noheader"],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.execute("SET threads = 1; SET default_null_order = 'nulls_last'")

    def close(self):
        self.process.communicate()

    def execute(self, sql):
        """Returns the lines printed."""
        print(f"{sql};\nSELECT 'done';", file=self.process.stdin, flush=True)
        lines = []
        for line in self.process.stdout:
            if line == "done\n":
                return lines
            lines.append(line.removesuffix("\n"))
        raise AssertionError("\n".join([f"DuckDB failed on: {sql}", *lines]))

    def number(self, sql):
        return int(self.execute(sql)[0])

    def rows(self, sql):
        return [
            tuple(json.loads(line).values()) for line in self.execute(f"SELECT to_json(q) FROM ({sql}) AS q")
        ]
