"""Sends the made-up telemetry of tests/fixtures/panels as OTLP/JSON."""

import json

from . import otlp
from .machine import FIXTURES

SENDERS = json.loads((FIXTURES / "panels" / "telemetry.json").read_text())


def _span(item):
    values = item["attributes"]
    lists = {key: value for key, value in values.items() if isinstance(value, list)}
    plain = {key: value for key, value in values.items() if key not in lists}
    ids = {"traceId": item["trace"] * 16, "spanId": item["id"] * 8}
    span = otlp.span(item["name"], plain, item["at"], item["seconds"], **ids)
    for key, texts in lists.items():
        array = {"values": [{"stringValue": text} for text in texts]}
        span["attributes"].append({"key": key, "value": {"arrayValue": array}})
    if "parent" in item:
        span["parentSpanId"] = item["parent"] * 8
    if "error" in item:
        span["status"] = {"code": 2, "message": item["error"]}
    return span


def _log(item):
    return otlp.log_record(item["body"], {}, item["at"]) | {"traceId": item["trace"] * 16}


def _metric(item, at, value, count=None):
    metric = otlp.counter(item["name"], value, item["labels"], 0, at, cumulative=True)
    if count is not None:
        point = metric.pop("sum")["dataPoints"][0]
        point |= {"sum": point.pop("asDouble"), "count": count, "bucketCounts": [count]}
        metric["histogram"] = {"aggregationTemporality": 2, "dataPoints": [point]}
    return metric | {"unit": item["unit"]}


def send(machine):
    for service, sent in SENDERS.items():
        metrics = [_metric(item, *point) for item in sent["metrics"] for point in item["points"]]
        bodies = {
            "traces": otlp.traces(service, *map(_span, sent["spans"])),
            "logs": otlp.logs(service, *map(_log, sent["logs"])),
            "metrics": otlp.metrics(service, *metrics),
        }
        for signal, body in bodies.items():
            reply = machine.otlp(signal, body)
            assert reply.status == 200, reply.body
