"""Seeded traffic on every channel, which remembers what it sent and can check the store by it."""

import json
import math
import os
import random
import subprocess
import threading
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from http.client import HTTPException

from . import files, otlp
from .machine import BUILD
from .net import DEADLINE, wait_until

CALLS_PER_SESSION = 200
PAGE_ROWS = 20_000


class Load:
    """Each channel is a method that sends one item. Channels may run on a thread each."""

    def __init__(self, machine, seed=0, clock=time.time, padding=0):
        self.machine = machine
        self.clock = clock
        self.padding = " and so on" * (padding // 10)
        self.channels = [self.hook_program, self.hook_http, self.otlp, self.claude, self.codex]
        self.random = {c.__name__: random.Random(f"{seed} {c.__name__}") for c in self.channels}
        self.sent = Counter(dict.fromkeys(self.random, 0))
        self.calls = defaultdict(list)  # by session, the tokens in and out of each
        self.notes = []  # of hooks that must be stored
        self.unanswered_notes = []  # of hooks that may be
        self.tools = []
        self.prompts = []
        self.requests = []
        self.unanswered_requests = []
        self.unwritten = []  # the path and the rest of a line that is half written
        self.slowest_hook = 0

    def _next(self, channel):
        """A name for the channel's next item, and its session."""
        number = self.sent[channel]
        self.sent[channel] += 1
        kind = list(self.random).index(channel)
        session = f"{kind:08x}-0000-4000-8000-{number // CALLS_PER_SESSION:012x}"
        return f"{channel}-{number}", session

    def _at(self):
        return self.clock() - files.START.timestamp()

    def _spend(self, channel, session):
        tokens = self.random[channel].randint(1, 9999), self.random[channel].randint(1, 999)
        self.calls[session].append(tokens)
        return {"input_tokens": tokens[0], "output_tokens": tokens[1]}

    def run_hook(self, payload):
        """Runs tma1-hook as an agent does, and checks that the agent would notice nothing."""
        reader, writer = os.pipe()
        os.write(writer, json.dumps(payload).encode())
        os.close(writer)
        started = time.monotonic()
        with os.fdopen(reader) as stdin:
            result = subprocess.run(
                [BUILD / "tma1-hook"],
                env=self.machine.env,
                stdin=stdin,
                capture_output=True,
                timeout=DEADLINE,
                check=False,
            )
        self.slowest_hook = max(self.slowest_hook, time.monotonic() - started)
        assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")

    def hook_program(self):
        name, session = self._next("hook_program")
        self.run_hook({"session_id": session, "hook_event_name": "Notification", "message": name})
        self.notes.append(name)

    def hook_http(self):
        name, session = self._next("hook_http")
        try:
            self.machine.hook(
                {"session_id": session, "hook_event_name": "Notification", "message": name}
            )
            self.notes.append(name)
        except (OSError, HTTPException):
            self.unanswered_notes.append(name)

    def _queue_request(self, name, session, usage):
        values = {"event.name": "api_request", "session.id": session, "request_id": f"req_{name}"}
        values |= {"model": "claude-sonnet-4-6", **usage}
        record = otlp.log_record("claude_code.api_request", values, self._at())
        self.requests.append(f"req_{name}")
        self.unanswered_requests.append(otlp.logs("claude-code", record))

    def export(self):
        """Sends what was not acknowledged yet, as an exporter does. True once none is left."""
        try:
            while self.unanswered_requests:
                status = self.machine.otlp("logs", self.unanswered_requests[0]).status
                assert status in (200, 503)
                if status == 503:
                    return False
                self.unanswered_requests.pop(0)
        except (OSError, HTTPException):
            return False
        return True

    def otlp(self):
        name, session = self._next("otlp")
        self._queue_request(name, session, self._spend("otlp", session))
        self.export()

    def _finish_line(self):
        while self.unwritten:
            files.append(*self.unwritten.pop())

    def claude(self):
        """A turn, cut at any byte until the next. OTLP reports a third of these calls too."""
        name, session = self._next("claude")
        usage, at = self._spend("claude", session), self._at()
        use = {"type": "tool_use", "id": name, "name": "Read", "input": {"file_path": name}}
        result = {"type": "tool_result", "tool_use_id": name, "content": name + self.padding}
        turn = files.encode(
            [
                files.claude_user(session, name, at),
                files.claude_reply(session, name, usage, at, content=[use]),
                files.claude_user(session, [result], at),
            ]
        )
        path = files.claude_path(self.machine.home, session)
        cut = self.random["claude"].randrange(len(turn))
        self._finish_line()
        files.append(path, turn[:cut])
        self.unwritten.append((path, turn[cut:]))
        self.prompts.append(name)
        self.tools.append(name)
        if self.random["claude"].random() < 1 / 3:
            self._queue_request(name, session, usage)

    def codex(self):
        """A call that has no id, and is known by its running total."""
        _, thread = self._next("codex")
        path = files.codex_path(self.machine.home, thread)
        if not path.exists():
            files.append(path, *files.codex_start(thread, self._at()))
        self._spend("codex", thread)
        calls = self.calls[thread]
        total = files.codex_usage(sum(c[0] for c in calls), output=sum(c[1] for c in calls))
        last = files.codex_usage(calls[-1][0], output=calls[-1][1])
        files.append(path, files.codex_count(total, last, self._at()))

    def round(self):
        """One item on each channel."""
        for channel in self.channels:
            channel()

    @contextmanager
    def running(self, per_second):
        """Keeps every channel going at that rate."""
        stop = threading.Event()
        failures = []

        def keep_sending(channel):
            try:
                while not stop.wait(1 / per_second):
                    channel()
            except Exception as failure:
                failures.append(failure)

        threads = [threading.Thread(target=keep_sending, args=(c,)) for c in self.channels]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join()
        if failures:
            raise failures[0]

    def settle(self):
        """Finishes what is half sent, and waits until all is stored."""
        self._finish_line()
        wait_until(self.export, "OTLP to be taken")
        queued = math.inf
        while True:
            try:
                wait_until(lambda: self.machine.http("POST", "/api/sync").status == 200, "a sync")
                return
            except TimeoutError:
                before, queued = queued, self.machine.ingest()["queued_rows"]
                assert queued < before, "the queue does not drain"

    def _stored(self, column, table, where="1 = 1"):
        """How often each value is in the column."""
        found, sql = Counter(), f"SELECT {column} AS value FROM {table} WHERE {where} ORDER BY 1"
        while True:
            rows = self.machine.query(f"{sql} LIMIT {PAGE_ROWS} OFFSET {found.total()}")
            found.update(row["value"] for row in rows)
            if len(rows) < PAGE_ROWS:
                return found

    def check_totals(self):
        truth = {
            session: (len(calls), sum(c[0] for c in calls), sum(c[1] for c in calls))
            for session, calls in self.calls.items()
        }
        report = self.machine.http("GET", "/api/usage?by=session").json()["rows"]
        assert {r["session"]: (r["calls"], r["input"], r["output"]) for r in report} == truth
        calls = Counter({session: totals[0] for session, totals in truth.items()})
        assert self._stored("session_id", "tma1_llm_calls") == calls
        rows = self.machine.query("SELECT session_id, calls FROM tma1_sessions WHERE calls > 0")
        assert sorted((row["session_id"], row["calls"]) for row in rows) == sorted(calls.items())

    def check_files(self):
        prompts = self._stored("content", "tma1_messages", "message_type = 'user'")
        assert prompts == Counter(self.prompts)
        assert self._stored("tool_use_id", "tma1_tool_calls") == Counter(self.tools)
        assert self.machine.ingest()["skipped_lines"] == 0

    def missing_hooks(self):
        """Acknowledged hooks that are not stored. None may be stored twice."""
        notes = self._stored("message", "tma1_hook_events", "event_type = 'Notification'")
        assert notes <= Counter(self.notes + self.unanswered_notes)
        return set(self.notes) - set(notes)

    def raw_requests(self):
        return self._stored("json_get_string(log_attributes, 'request_id')", "opentelemetry_logs")

    def check(self):
        """Everything is stored once, and raw OTLP at least once."""
        self.settle()
        self.check_totals()
        self.check_files()
        assert self.missing_hooks() == set()
        assert set(self.raw_requests()) == set(self.requests)
        assert self.machine.ingest()["dropped"] == 0
