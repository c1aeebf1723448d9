"""Builders for OTLP/JSON bodies, and the bodies that real agents sent."""

import gzip
import json
import secrets

from .files import START
from .machine import FIXTURES


def nanos(at):
    """`at` is seconds after START."""
    return str(int(START.timestamp()) * 10**9 + round(at * 10**9))


def attributes(values):
    kinds = {bool: "boolValue", int: "intValue", float: "doubleValue", str: "stringValue"}
    return [{"key": key, "value": {kinds[type(value)]: value}} for key, value in values.items()]


def _request(signal, items_key, service, items):
    resource = {"attributes": attributes({"service.name": service})}
    scopes = [{"scope": {"name": "test"}, items_key: list(items)}]
    return {f"resource{signal}": [{"resource": resource, f"scope{signal}": scopes}]}


def logs(service, *records):
    return _request("Logs", "logRecords", service, records)


def traces(service, *spans):
    return _request("Spans", "spans", service, spans)


def metrics(service, *items):
    return _request("Metrics", "metrics", service, items)


def log_record(body, values, at=0):
    return {
        "timeUnixNano": nanos(at),
        "body": {"stringValue": body},
        "attributes": attributes(values),
    }


def span(name, values, at=0, seconds=1, **extra):
    return {
        "traceId": secrets.token_hex(16),
        "spanId": secrets.token_hex(8),
        "name": name,
        "startTimeUnixNano": nanos(at),
        "endTimeUnixNano": nanos(at + seconds),
        "attributes": attributes(values),
        **extra,
    }


def counter(name, value, values, start, at, cumulative):
    """A monotonic sum with one data point."""
    point = {
        "attributes": attributes(values),
        "startTimeUnixNano": nanos(start),
        "timeUnixNano": nanos(at),
        "asDouble": value,
    }
    temporality = 2 if cumulative else 1
    return {
        "name": name,
        "sum": {"aggregationTemporality": temporality, "isMonotonic": True, "dataPoints": [point]},
    }


def recorded(agent):
    """(file name, signal, body) of each request, in order. A JSON body is a dict."""
    requests = []
    for path in sorted((FIXTURES / agent / "otlp").glob("[0-9]*")):
        body = path.read_bytes()
        if path.suffix == ".gz":
            body = gzip.decompress(body)
        signal = path.name.split("-")[1].split(".")[0]
        requests.append((path.name, signal, json.loads(body) if ".json" in path.name else body))
    return requests
