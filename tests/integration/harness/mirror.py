"""A local stand-in for GreptimeDB's releases."""

import hashlib
import io
import platform
import random
import tarfile

from . import fake_greptime, server

PROCESSOR = "amd64" if platform.machine() == "x86_64" else "arm64"


def stem(tag):
    return f"greptime-{platform.system().lower()}-{PROCESSOR}-{tag}"


def archive_of(members):
    """A .tar.gz of {name: content}."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def release_archive(tag):
    """Its program is padded, so that half of the archive is a good many packets."""
    padding = random.Random(tag).randbytes(200_000).hex().encode()
    program = fake_greptime.program(tag.removeprefix("v")) + b"# " + padding + b"\n"
    return archive_of({f"{stem(tag)}/._greptime": b"", f"{stem(tag)}/greptime": program})


class Releases:
    """What a mirror serves, how it misbehaves, and what it was asked."""

    def __init__(self):
        self.files = {}
        self.latest = None
        self.cuts = 0  # so many archives are cut in the middle of what is left
        self.hold = None  # an Event that the second half of an archive waits for
        self.honours_range = True
        self.archive_ranges = []
        self.paths = []

    def publish(self, tag, archive=None, checksum=None):
        archive = archive or release_archive(tag)
        checksum = checksum or hashlib.sha256(archive).hexdigest() + "\n"
        self.files[f"/{tag}/{stem(tag)}.tar.gz"] = archive
        self.files[f"/{tag}/{stem(tag)}.sha256sum"] = checksum.encode()
        return archive


class Handler(server.Handler):
    """Its server has `releases`. Like the real one, it redirects to the files."""

    def do_GET(self):
        releases = self.server.releases
        releases.paths.append(self.path)
        if self.path == "/releases/latest" and releases.latest:
            self.answer(302, b"", Location=f"/releases/tag/{releases.latest}")
        elif self.path.startswith("/releases/download/"):
            self.answer(302, b"moved", Location=self.path.removeprefix("/releases/download"))
        elif self.path not in releases.files:
            self.answer(404, b"Not Found")
        elif self.path.endswith(".tar.gz"):
            self.send_archive(releases, releases.files[self.path])
        else:
            self.answer(200, releases.files[self.path])

    def send_archive(self, releases, archive):
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        releases.archive_ranges.append(start)
        if not start or not releases.honours_range:
            rest = archive
            self.begin(200, len(rest))
        elif rest := archive[start:]:
            span = f"bytes {start}-{len(archive) - 1}/{len(archive)}"
            self.begin(206, len(rest), **{"Content-Range": span})
        else:
            self.answer(416, b"")
            return
        self.wfile.write(rest[: len(rest) // 2])
        if releases.cuts:
            releases.cuts -= 1
            return
        if releases.hold:
            releases.hold.wait()
        self.wfile.write(rest[len(rest) // 2 :])
