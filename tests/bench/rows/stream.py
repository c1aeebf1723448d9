"""From writing a transcript's line until the event stream, which the dashboard reads, has it."""

import http.client
import time
import uuid
from contextlib import closing
from pathlib import Path

from stand.bench import Bench
from stand.homes import prompt_line, transcript_path
from stand.process import percentile
from stand.report import Section, duration

LINES = 50
PAUSE_SECONDS = 0.03
PATIENCE_SECONDS = 30
SECONDS_MAX = 0.1


def time_line(stream: http.client.HTTPResponse, home: Path, session: str) -> float:
    text = f"Line {uuid.uuid4().int}"
    path = transcript_path(home, session)
    time.sleep(PAUSE_SECONDS)
    started = time.perf_counter()
    with path.open("a") as transcript:
        transcript.write(prompt_line(session, text, time.time()))
    while text.encode() not in (line := stream.readline()):
        if not line or time.perf_counter() - started > PATIENCE_SECONDS:
            raise SystemExit("a transcript's line did not reach the event stream")
    return time.perf_counter() - started


def measure(bench: Bench) -> Section:
    section = Section("A line to the browser", ["", "Lines", "Median", "Slowest"])
    ours = bench.new_tma1()
    session = str(uuid.uuid4())
    transcript_path(ours.home, session).write_text(prompt_line(session, "Hello", time.time()))
    with (
        ours.daemon() as daemon,
        closing(http.client.HTTPConnection("127.0.0.1", daemon.port)) as connection,
    ):
        connection.request("GET", "/api/hooks/stream")
        stream = connection.getresponse()
        known = [time_line(stream, ours.home, session) for _ in range(LINES)]
        new = [time_line(stream, ours.home, str(uuid.uuid4())) for _ in range(LINES)]
    for label, times in (("Added to a transcript", known), ("The first of a new one", new)):
        section.add(label, str(LINES), duration(percentile(times, 0.5)), duration(max(times)))
    slowest = max(known + new)
    section.judge("Under 100 ms", f"{duration(slowest)} at the slowest", slowest < SECONDS_MAX)
    return section
