"""A client of the Language Server Protocol, for tests."""

from __future__ import annotations

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

CURSOR = "‸"


def position_of(text: str, offset: int, encoding: str = "utf-16") -> dict[str, int]:
    lines = re.split("\r\n|\r|\n", text[:offset])
    last = lines[-1].encode("utf-16-le" if encoding == "utf-16" else "utf-8", "surrogatepass")
    return {"line": len(lines) - 1, "character": len(last) // (2 if encoding == "utf-16" else 1)}


class Client:
    def __init__(self, engine: Path, root: Path, *arguments: str, env: dict[str, str] | None = None) -> None:
        inherited = {name: value for name, value in os.environ.items() if name != "USQL_DATA_ROOT"}
        self.process = subprocess.Popen(
            [str(engine), "--lsp", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd="/",
            env={**inherited, **(env or {})},
        )
        self.root = root
        self.encoding = "utf-16"
        self.uri = self.text = ""
        self.count = 0
        self.published: dict[str, Any] = {}

    def send_bytes(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send_body(self, body: bytes) -> None:
        self.send_bytes(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def receive(self) -> Any:
        assert self.process.stdout
        header = re.fullmatch(rb"Content-Length: (\d+)\r\n", self.process.stdout.readline())
        assert header, f"the server has ended, at {self.text[-200:]!r}"
        assert self.process.stdout.readline() == b"\r\n"
        message = json.loads(self.process.stdout.read(int(header[1])))
        assert message["jsonrpc"] == "2.0"
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published = message["params"]
        return message

    def response(self) -> Any:
        while "id" not in (message := self.receive()):
            pass
        assert ("result" in message) != ("error" in message), message
        return message

    def notify(self, method: str, params: Any = None, **more: Any) -> None:
        self.send_body(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())

    def request(self, method: str, params: Any = None) -> Any:
        self.count += 1
        self.notify(method, params, id=self.count)
        message = self.response()
        assert message["id"] == self.count, message
        return message

    def start(self, **capabilities: Any) -> Client:
        params = {"processId": None, "rootUri": self.root.as_uri(), "capabilities": capabilities}
        self.encoding = self.request("initialize", params)["result"]["capabilities"]["positionEncoding"]
        self.notify("initialized", {})
        return self

    def edit(self, text: str, name: str = "script.usql") -> None:
        self.count += 1
        uri = (self.root / name).as_uri()
        document = {"uri": uri, "version": self.count}
        if uri == self.uri:
            self.notify(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
            )
        else:
            self.notify(
                "textDocument/didOpen", {"textDocument": {**document, "languageId": "usql", "text": text}}
            )
        self.uri, self.text = uri, text

    def diagnostics(self, text: str, name: str = "script.usql") -> Any:
        self.edit(text, name)
        while self.published.get("version") != self.count:
            self.receive()
        assert self.published["uri"] == self.uri
        return self.published["diagnostics"]

    def ask_at(self, method: str, offset: int) -> Any:
        position = position_of(self.text, offset, self.encoding)
        params = {"textDocument": {"uri": self.uri}, "position": position}
        return self.request(f"textDocument/{method}", params)["result"]

    def ask(self, method: str, marked: str, name: str = "script.usql") -> Any:
        self.edit(marked.replace(CURSOR, ""), name)
        return self.ask_at(method, marked.index(CURSOR))

    def finish(self) -> None:
        assert self.request("shutdown")["result"] is None
        self.notify("exit")
        assert self.process.wait(60) == 0
