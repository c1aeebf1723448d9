"""The calls that record.py answers, under the instrumentation whose module is the argument."""

import contextlib
import importlib
import sys
from typing import Any


def load(module: str, name: str) -> Any:
    """The tests do not install these packages, so they are imported by name."""
    return getattr(importlib.import_module(module), name)


EXPORTERS = "opentelemetry.exporter.otlp.proto.http"
traces = load("opentelemetry.sdk.trace", "TracerProvider")()
span_exporter = load(f"{EXPORTERS}.trace_exporter", "OTLPSpanExporter")()
traces.add_span_processor(
    load("opentelemetry.sdk.trace.export", "BatchSpanProcessor")(span_exporter)
)
logs = load("opentelemetry.sdk._logs", "LoggerProvider")()
log_exporter = load(f"{EXPORTERS}._log_exporter", "OTLPLogExporter")()
logs.add_log_record_processor(
    load("opentelemetry.sdk._logs.export", "BatchLogRecordProcessor")(log_exporter)
)
load(sys.argv[1], "OpenAIInstrumentor")().instrument(tracer_provider=traces, logger_provider=logs)
client = load("openai", "OpenAI")(max_retries=0)


def ask(*messages: dict[str, Any], **options: Any) -> Any:
    return client.chat.completions.create(model="gpt-4.1", messages=list(messages), **options)


def user(text: str) -> dict[str, Any]:
    return {"role": "user", "content": text}


with traces.get_tracer("shop").start_as_current_span("forecast"):
    opening = [{"role": "system", "content": "Be brief."}, user("What is the weather in Oslo?")]
    reply = ask(*opening).choices[0].message
    result = {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "4 degrees, rain"}
    ask(*opening, reply.model_dump(exclude_none=True), result)
list(ask(user("Name a colour."), stream=True, stream_options={"include_usage": True}))
list(ask(user("Name a fruit."), stream=True))
with contextlib.suppress(load("openai", "InternalServerError")):
    ask(user("Fail."))
logs.shutdown()
traces.shutdown()
