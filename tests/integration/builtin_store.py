"""Runs `tma1 store` by itself, for the tests of the built-in store."""

import base64
import os
import re
import signal
import subprocess
from urllib.parse import urlencode

import pytest
from harness import BUILD, FIXTURES, free_port, http, wait_until
from harness.net import DEADLINE

SQL = FIXTURES.parents[1] / "sql"
WRITER = "writer:aa11"
READER = "reader:bb22"


def quote(text):
    return "'" + text.replace("'", "''") + "'"


def form_headers(user):
    return {
        "Content-Type": "application/x-www-form-urlencoded",
        "Authorization": "Basic " + base64.b64encode(user.encode()).decode(),
    }


def search_condition(engine, term):
    fragment = re.sub(r"(?m)^--.*\n", "", (SQL / "search" / f"{engine}.sql").read_text())
    return fragment.replace(":term", quote(term))


class Store:
    def __init__(self, root):
        self.root = root
        self.data = root / "data"
        self.users = root / "users"
        self.users.write_text("# a comment\nwriter=aa11\nreader:ro=bb22\n")
        self.port = free_port()
        self.process = None
        sanitizer = f"log_path={root}/sanitizer"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(root),
            "ASAN_OPTIONS": sanitizer,
            "UBSAN_OPTIONS": sanitizer,
        }

    def command(self, port=None, data=None):
        address = f"127.0.0.1:{port or self.port}"
        options = ["--data-home", data or self.data, "--http-addr", address, "--users", self.users]
        return [BUILD / "tma1", "store", *options, "--exit-with-stdin"]

    def spawn(self, command=None, **options):
        return subprocess.Popen(
            command or self.command(), env=self.env, stdin=subprocess.PIPE, **options
        )

    def start(self, command=None, **options):
        self.process = self.spawn(command, **options)
        wait_until(self.is_ready, "the store")
        return self

    def is_ready(self):
        assert self.process.poll() is None, "the store ended"
        try:
            return http(self.port, "GET", "/health").status == 200
        except ConnectionError:
            return False

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        status = self.process.wait(DEADLINE)
        self.process.stdin.close()
        return status

    def close(self):
        if self.process and self.process.poll() is None:
            assert self.stop() == 0
        assert [report.read_text() for report in self.root.glob("sanitizer.*")] == []

    def post(self, sql, user=WRITER, target="/v1/sql", headers=None):
        headers = form_headers(user) | (headers or {})
        return http(self.port, "POST", target, urlencode({"sql": sql}), headers)

    def run(self, sql, user=WRITER):
        """The last element of the output."""
        reply = self.post(sql, user)
        assert reply.status == 200, reply.body
        return reply.json()["output"][-1]

    def rows(self, sql, user=WRITER):
        return self.run(sql, user)["records"]["rows"]

    def value(self, sql):
        [[value]] = self.rows(sql)
        return value

    def code(self, sql, user=WRITER):
        """The code of a statement that must fail."""
        reply = self.post(sql, user)
        assert reply.status != 200, reply.body
        return reply.json()["code"]

    def create_schema(self):
        for name in ("model", "events", "traces"):
            self.run((SQL / "schema" / f"{name}.sql").read_text())
        return self


@pytest.fixture(name="stopped_store")
def stopped_store_fixture(tmp_path):
    store = Store(tmp_path)
    yield store
    store.close()


@pytest.fixture(name="store")
def store_fixture(stopped_store):
    return stopped_store.start()
