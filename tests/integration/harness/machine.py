"""A user's machine: a throwaway home, a cleared environment and ports of its own."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from .net import DEADLINE, EventStream, free_port, http, is_running, wait_until

REPOSITORY = Path(__file__).resolve().parents[3]
FIXTURES = REPOSITORY / "tests" / "fixtures"
BUILD = Path(os.environ.get("TMA1_BUILD_DIR", REPOSITORY / "build-test")).resolve()
GREPTIME = os.environ.get("TMA1_TEST_GREPTIME", "")


class Machine:
    def __init__(self, root, on_greptime=False):
        self.root = root.resolve()
        self.home = self.root / "home"
        self.home.mkdir()
        self.data = self.home / ".tma1"
        self.log = self.root / "daemon.log"
        self.port = free_port()
        self.store_port = free_port()
        self.on_greptime = on_greptime
        self.process = None
        self.store_pids = set()
        sanitizer = f"log_path={self.root}/sanitizer"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TZ": "UTC",
            "TMA1_PORT": str(self.port),
            "TMA1_GREPTIMEDB_HTTP_PORT": str(self.store_port),
            "TMA1_GREPTIMEDB_GRPC_PORT": str(free_port()),
            "TMA1_GREPTIMEDB_MYSQL_PORT": str(free_port()),
            # Nothing listens there, so no test can reach a real release.
            "TMA1_GREPTIMEDB_MIRROR": f"http://127.0.0.1:{free_port()}",
            "TMA1_ENGINE": "greptime" if on_greptime else "builtin",
            "TMA1_DATA_TTL": "forever",
            "ASAN_OPTIONS": sanitizer,
            "TSAN_OPTIONS": sanitizer,
            "UBSAN_OPTIONS": f"{sanitizer}:print_stacktrace=1",
        }
        if on_greptime:
            self.env["TMA1_GREPTIMEDB_BIN"] = GREPTIME

    def add_recording(self, agent):
        """Copies an agent's recorded files into the home."""
        shutil.copytree(FIXTURES / agent / "home", self.home, dirs_exist_ok=True)

    def run(self, *args, check=True, env=None, stdin="", program="tma1"):
        """Runs a command to its end. With `check` it must succeed."""
        result = subprocess.run(
            [BUILD / program, *map(str, args)],
            env={**self.env, **(env or {})},
            cwd=self.home,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=DEADLINE,
            check=False,
        )
        assert not check or result.returncode == 0, f"{args}: {result.stderr}"
        return result

    def start(self, wait=True):
        """Starts the daemon. With `wait`, returns once its store is ready."""
        assert self.process is None or self.process.poll() is not None
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [BUILD / "tma1"],
                env=self.env,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if wait:
            self.wait_ready()
        return self

    def wait_ready(self):
        def ready():
            assert self.process.poll() is None, f"the daemon ended:\n{self.log.read_text()}"
            try:
                return self.status()["status"] == "ok"
            except ConnectionError:
                return False

        wait_until(ready, "the daemon")

    def stop(self, how=signal.SIGTERM):
        """Returns the daemon's exit status."""
        self.process.send_signal(how)
        return self.process.wait(DEADLINE)

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self):
        assert self.stop() == 0, self.log.read_text()
        return self.start()

    def close(self):
        """Ends what was started, and returns what went wrong."""
        faults = []
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
            try:
                if self.stop() != 0:
                    faults.append(f"the daemon did not stop cleanly:\n{self.log.read_text()}")
            except subprocess.TimeoutExpired:
                self.kill()
                faults.append("the daemon did not stop")
        wait_until(lambda: not any(map(is_running, self.store_pids)), "the store to end")
        reports = [report.read_text() for report in self.root.glob("sanitizer.*")]
        return faults + [report.partition("Shadow bytes")[0] for report in reports]

    def http(self, method, target, body=None, headers=None):
        return http(self.port, method, target, body, headers)

    def status(self):
        status = self.http("GET", "/status").json()
        if status.get("store_pid"):
            self.store_pids.add(status["store_pid"])
        return status

    def sync(self):
        self.run("sync")

    def usage(self, *args, env=None):
        return json.loads(self.run("usage", "--json", *args, env=env).stdout)

    def query(self, sql):
        """The rows, as dicts."""
        reply = self.http("POST", "/api/query", {"sql": sql})
        assert reply.status == 200, reply.body
        records = reply.json()["output"][0]["records"]
        names = [column["name"] for column in records["schema"]["column_schemas"]]
        return [dict(zip(names, row, strict=True)) for row in records["rows"]]

    def count(self, table, where="1 = 1"):
        return self.query(f"SELECT count(*) AS n FROM {table} WHERE {where}")[0]["n"]

    def rows(self, table, session, columns="*", where="1 = 1"):
        """A session's rows, oldest first."""
        where = f"session_id = '{session}' AND {where}"
        return self.query(f"SELECT {columns} FROM {table} WHERE {where} ORDER BY ts")

    def spent(self, *sessions):
        """Catches up, and returns each session's (calls, input, output) from `tma1 usage`."""
        rows = self.usage("--by", "session")["rows"]
        found = {row["session"]: (row["calls"], row["input"], row["output"]) for row in rows}
        totals = [found.get(session, (0, 0, 0)) for session in sessions]
        return totals if len(totals) > 1 else totals[0]

    def ingest(self):
        return self.status()["ingest"]

    def hook(self, payload, source=None):
        target = "/api/hooks" + (f"?source={source}" if source else "")
        reply = self.http("POST", target, payload)
        assert reply.status == 200
        return reply

    def otlp(self, signal_name, body, headers=None):
        """Posts a dict as OTLP/JSON, or bytes as protobuf."""
        kind = "json" if isinstance(body, dict) else "x-protobuf"
        headers = {"Content-Type": f"application/{kind}", **(headers or {})}
        return self.http("POST", f"/v1/{signal_name}", body, headers)

    def events(self, query=""):
        return EventStream(self.port, f"/api/hooks/stream{query}")
