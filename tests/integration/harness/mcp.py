"""A client of `tma1 mcp-serve`."""

import itertools
import json
import queue
import subprocess
import threading

from .machine import BUILD
from .net import DEADLINE


def request(number, method, params=None):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def tool_call(number, tool, arguments=None, meta=None):
    return request(number, "tools/call", {"name": tool, "arguments": arguments, "_meta": meta})


def text_of(reply):
    [content] = reply["result"]["content"]
    assert content["type"] == "text"
    return content["text"]


class Mcp:
    """Leaving it ends the input, after which the server must exit with 0 and say no more."""

    def __init__(self, machine, caller=None, cwd=None):
        self.process = subprocess.Popen(
            [BUILD / "tma1", "mcp-serve"],
            env=machine.env | ({"TMA1_MCP_CALLER": caller} if caller else {}),
            cwd=cwd or machine.home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.numbers = itertools.count(1000)
        self.lines = queue.Queue()
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                self.lines.put(line)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.process.kill()
        self.process.stdin.close()
        status = self.process.wait(DEADLINE)
        self.reader.join(DEADLINE)
        assert failure or (status, list(self.lines.queue)) == (0, [])

    def send(self, *messages):
        for message in messages:
            line = message if isinstance(message, bytes) else json.dumps(message).encode()
            self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.lines.get(timeout=DEADLINE))

    def ask(self, message):
        self.send(message)
        return self.receive()

    def call(self, tool, meta=None, **arguments):
        """The tool's result."""
        reply = self.ask(tool_call(next(self.numbers), tool, arguments, meta))
        assert not reply["result"].get("isError"), text_of(reply)
        return json.loads(text_of(reply))

    def refusal(self, tool, **arguments):
        """The text of the tool's failure."""
        reply = self.ask(tool_call(next(self.numbers), tool, arguments))
        assert reply["result"].get("isError"), text_of(reply)
        return text_of(reply)
