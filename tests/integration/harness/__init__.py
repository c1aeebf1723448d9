"""What the black-box tests share. `harness.files` and `harness.otlp` build their input."""

from .files import new_id
from .machine import BUILD, FIXTURES, GREPTIME, Machine
from .net import EventStream, Reply, free_port, http, is_running, wait_until

__all__ = [
    "BUILD",
    "FIXTURES",
    "GREPTIME",
    "EventStream",
    "Machine",
    "Reply",
    "free_port",
    "http",
    "is_running",
    "new_id",
    "wait_until",
]
