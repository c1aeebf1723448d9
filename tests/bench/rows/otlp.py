"""The logs and traces that Claude Code sent in a recording, again and again from eight clients."""

import base64
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from stand import tma1
from stand.bench import Bench
from stand.load import LAP, Load, request
from stand.process import cpu_of, family
from stand.report import Section
from stand.tma1 import Tma1

RECORDING = Path(__file__).parents[2] / "fixtures/claude-code/otlp"
TABLES = {"logs": "opentelemetry_logs", "traces": "opentelemetry_traces"}
# Thirteen characters of a UUID, or of the id of a request, a message or a tool call.
ID_PART = re.compile(
    rb"[0-9a-f]{8}-[0-9a-f]{4}(?=(-[0-9a-f]{4}){2}-)|((?<=req_01)|(?<=msg_01)|(?<=toolu_01))\w{13}"
)
CLIENTS = 8
SECONDS = 3
SHARE_MIN = 0.7


@dataclass
class Export:
    signal: str
    body: bytes

    def items(self) -> int:
        resources = messages(self.body, 1)
        scopes = (scope for resource in resources for scope in messages(resource, 2))
        return sum(1 for scope in scopes for _ in messages(scope, 2))


@dataclass
class Rate:
    acknowledged: float
    stored: float
    cpu_each: float


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The value, and where it ends."""
    end = next(index for index in range(at, len(data)) if data[index] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * index for index, byte in enumerate(data[at:end])), end


def messages(data: bytes, field: int) -> Iterator[bytes]:
    """Of a protobuf message whose every field has a length."""
    at = 0
    while at < len(data):
        tag, at = read_varint(data, at)
        length, at = read_varint(data, at)
        if tag >> 3 == field:
            yield data[at : at + length]
        at += length


def recorded() -> list[Export]:
    exports = (Export(path.stem[4:], path.read_bytes()) for path in sorted(RECORDING.glob("*.pb")))
    return [export for export in exports if export.signal in TABLES]


def store_headers(ours: Tma1, signal: str) -> dict[str, str]:
    users = (ours.data / "config/users").read_text().splitlines()
    [login] = (line.replace("=", ":") for line in users if line.startswith("writer="))
    headers = {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()}
    return headers | (
        {"x-greptime-pipeline-name": "greptime_trace_v1"} if signal == "traces" else {}
    )


def request_for(ours: Tma1, export: Export, client: int, is_straight: bool) -> bytes:
    """Each client and lap has ids of its own, so that every call is new to the ledger."""
    body = ID_PART.sub(f"{LAP}-{client:04}".encode(), export.body)
    headers = {"Content-Type": "application/x-protobuf"}
    if is_straight:
        headers |= store_headers(ours, export.signal)
    return request(f"/v1/otlp/v1/{export.signal}", body, headers)


def send(bench: Bench, is_straight: bool) -> Rate:
    exports = recorded()
    ours = bench.new_tma1()
    with ours.daemon() as daemon:
        requests = [
            [request_for(ours, export, client, is_straight) for export in exports]
            for client in range(CLIENTS)
        ]
        load = Load(bench.new_folder(), requests)
        cpu_before = sum(map(cpu_of, family(daemon.pid)))
        started = time.perf_counter()
        answered = load.send(ours.store_port if is_straight else ours.port, SECONDS)
        acknowledged = time.perf_counter() - started
        tma1.sync(daemon)
        stored = time.perf_counter() - started
        cpu = sum(map(cpu_of, family(daemon.pid))) - cpu_before
        sizes = [(export.signal, export.items()) for export in exports]
        sent: Counter[str] = Counter()
        for count in answered.by_client:
            for signal, items in islice(cycle(sizes), count):
                sent[signal] += items
        found = {signal: tma1.count_rows(daemon, table) for signal, table in TABLES.items()}
    if found != dict(sent):
        raise SystemExit(f"OTLP items sent: {dict(sent)}; stored: {found}")
    return Rate(sent.total() / acknowledged, sent.total() / stored, cpu / sent.total())


def measure(bench: Bench) -> Section:
    section = Section("OTLP", ["Items a second", "Acknowledged", "Stored", "CPU for each"])
    straight, proxied = send(bench, is_straight=True), send(bench, is_straight=False)
    for label, rate in (("Through the proxy", proxied), ("Straight to the store", straight)):
        cpu = f"{rate.cpu_each * 1e6:.0f} µs"
        section.add(label, f"{rate.acknowledged:,.0f}", f"{rate.stored:,.0f}", cpu)
    share = proxied.stored / straight.stored
    section.judge("70% of the rate straight to the store", f"{share:.0%}", share >= SHARE_MIN)
    return section
