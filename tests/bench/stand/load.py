"""Builds and drives load.c, a client that costs too little to be the limit."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .process import run

LAP = "@@@@@@@@"
"""Where a request holds this, the client puts a number that differs in each lap."""


@dataclass
class Answered:
    by_second: list[int]
    by_client: list[int]


def request(target: str, body: bytes, headers: Mapping[str, str]) -> bytes:
    """A GET if the body is empty."""
    lines = [f"{'POST' if body else 'GET'} {target} HTTP/1.1", "Host: localhost"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, f"Content-Length: {len(body)}", "", ""]).encode() + body


class Load:
    def __init__(self, folder: Path, requests_by_client: Sequence[Sequence[bytes]]) -> None:
        self.program = folder / "load"
        source = Path(__file__).parents[1] / "load.c"
        run(["cc", "-O2", "-D_GNU_SOURCE", "-o", self.program, source], os.environ)
        self.files = [folder / str(number) for number in range(len(requests_by_client))]
        for file, requests in zip(self.files, requests_by_client, strict=True):
            file.write_bytes(b"".join(requests))

    def send(self, port: int, seconds: int) -> Answered:
        lines = run([self.program, str(port), str(seconds), *self.files], {}).output.splitlines()
        return Answered(*([int(count) for count in line.split()] for line in lines))
