"""Finding agents' files, and reading them whatever happens to them."""

import os
import struct
import subprocess

import pytest
from harness import new_id, wait_until
from harness.files import (
    append,
    claude_line,
    claude_path,
    claude_reply,
    claude_user,
    codex_count,
    codex_path,
    codex_start,
    encode,
)

MIB = 1 << 20


def replies(session, count):
    return [claude_reply(session, new_id(), at=at) for at in range(count)]


def rollout(thread):
    return [*codex_start(thread), codex_count(100, 100, 1), codex_count(250, 150, 2)]


def skipped(machine):
    machine.sync()
    return machine.ingest()["skipped_lines"]


def stored_calls(machine, session):
    """Without a sync: only the daemon's own watching brings them."""
    return len(machine.rows("tma1_llm_calls", session))


def zstd_frame(data):
    """A Zstandard frame that holds `data` in one raw block."""
    header = struct.pack("<IBI", 0xFD2FB528, 0xA0, len(data))
    return header + (len(data) << 3 | 1).to_bytes(3, "little") + data


def resident_mib(machine):
    command = ["ps", "-o", "rss=", "-p", str(machine.process.pid)]
    return int(subprocess.check_output(command)) / 1024


def measure_memory(machine):
    """The sanitizer would otherwise hold on to 256 MB of freed memory."""
    machine.env["ASAN_OPTIONS"] += ":quarantine_size_mb=1"
    return machine.start()


def test_half_a_line_waits_for_the_rest(shared, session):
    before = skipped(shared)
    line = encode([claude_reply(session, session, content=[{"type": "text", "text": "@"}])])
    line = line.replace(b"@", "日".encode())
    middle = line.index("日".encode()) + 1
    path = append(claude_path(shared.home, session), line[:middle])
    assert shared.spent(session) == (0, 0, 0)
    append(path, line[middle:])
    assert shared.spent(session) == (1, 10, 20)
    assert skipped(shared) == before
    [row] = shared.rows("tma1_messages", session, where="message_type = 'assistant'")
    assert row["content"] == "日"


def test_a_complete_last_line_needs_no_newline(shared, session):
    path = append(claude_path(shared.home, session), encode(replies(session, 1)).rstrip())
    assert shared.spent(session) == (1, 10, 20)
    append(path, b"\n", *replies(session, 1))
    assert shared.spent(session) == (2, 20, 40)


@pytest.mark.parametrize(
    "broken",
    [b"not JSON", b'{"type":"assistant","message":{"id":', b"\0" * 4096, b"\xff\xfe", b"[" * 99999],
    ids=["words", "cut", "zeros", "binary", "deep"],
)
def test_a_broken_line_costs_only_itself(shared, session, broken):
    before, thread = skipped(shared), new_id()
    first, second = replies(session, 2)
    append(claude_path(shared.home, session), first, broken + b"\n", second)
    *head, last = rollout(thread)
    append(codex_path(shared.home, thread), *head, broken + b"\n", last)
    assert shared.spent(session, thread) == [(2, 20, 40), (2, 250, 0)]
    assert skipped(shared) == before + 2


def test_a_cut_line_that_runs_into_the_next_costs_no_later_one(shared, session):
    cut, joined, later = replies(session, 3)
    append(claude_path(shared.home, session), encode([cut])[:60], joined, later)
    assert shared.spent(session) in [(1, 10, 20), (2, 20, 40)]


@pytest.mark.parametrize("at", ["", "yesterday", "0000-00-00T00:00:00Z", "9999-12-31T23:59:59Z"])
def test_a_senseless_time_costs_no_other_line(shared, session, at):
    append(claude_path(shared.home, session), claude_reply(session, session, at=at))
    append(claude_path(shared.home, session), *replies(session, 1))
    assert shared.spent(session) in [(1, 10, 20), (2, 20, 40)]
    assert shared.usage("--by", "day")["total"]["calls"] > 0


def test_line_ends_blank_lines_and_a_byte_order_mark(shared, session):
    before, thread = skipped(shared), new_id()
    for path, lines in (
        (claude_path(shared.home, session), replies(session, 2)),
        (codex_path(shared.home, thread), rollout(thread)),
    ):
        append(path, b"\xef\xbb\xbf", encode(lines).replace(b"\n", b"\r\n\r\n\n"))
    assert shared.spent(session, thread) == [(2, 20, 40), (2, 250, 0)]
    assert skipped(shared) == before


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (rb"cut \ud83d", "cut \ufffd"),
        (rb"\ude00 and \ud83d\ude00", "\ufffd and 😀"),
        (b"bad \xff byte", "bad \ufffd byte"),
        (rb"it's \\ \"'); DROP TABLE x; --", "it's \\ \"'); DROP TABLE x; --"),
    ],
    ids=["high-surrogate", "low-surrogate", "byte", "quotes"],
)
def test_awkward_text_is_stored_as_text(shared, session, written, shown):
    line = encode([claude_reply(session, session, content=[{"type": "text", "text": "@"}])])
    append(claude_path(shared.home, session), line.replace(b"@", written))
    assert shared.spent(session) == (1, 10, 20)
    [row] = shared.rows("tma1_messages", session, where="message_type = 'assistant'")
    assert row["content"] == shown


def test_a_file_that_moves_is_counted_once(shared, session):
    thread = new_id()
    transcript = append(claude_path(shared.home, session), *replies(session, 2))
    live = append(codex_path(shared.home, thread), *rollout(thread))
    shared.sync()
    worktree = claude_path(shared.home, session, "-home-dev-worktree")
    archived = shared.home / ".codex" / "archived_sessions" / live.name
    for old, new in ((transcript, worktree), (live, archived)):
        new.parent.mkdir(exist_ok=True)
        old.rename(new)
    append(worktree, *replies(session, 1))
    append(archived, codex_count(330, 80, 3))
    assert shared.spent(session, thread) == [(3, 30, 60), (3, 330, 0)]


@pytest.mark.parametrize("new_lines", [1, 2, 3], ids=["shorter", "same-size", "longer"])
@pytest.mark.parametrize("replaced", [False, True], ids=["truncated", "replaced"])
def test_a_rewritten_file_is_read_again(shared, session, replaced, new_lines):
    path = append(claude_path(shared.home, session), *replies(session, 2))
    shared.sync()
    if replaced:
        append(shared.root / session, *replies(session, new_lines)).replace(path)
    else:
        path.write_bytes(encode(replies(session, new_lines)))
    calls = 2 + new_lines
    assert shared.spent(session) == (calls, 10 * calls, 20 * calls)


def test_a_file_replaced_while_the_daemon_is_away(daemon, session):
    kept, dropped, *added = replies(session, 4)
    path = append(claude_path(daemon.home, session), kept, dropped)
    daemon.sync()
    assert daemon.stop() == 0
    path.write_bytes(encode([kept, *added]))
    assert daemon.start().spent(session) == (4, 40, 80)
    assert len(daemon.rows("tma1_messages", session, where="message_type = 'assistant'")) == 4


def test_a_projects_folder_behind_a_link(machine, session):
    append(machine.root / f"disk/p/{session}.jsonl", *replies(session, 1))
    (machine.home / ".claude").mkdir()
    (machine.home / ".claude/projects").symlink_to(machine.root / "disk")
    assert machine.spent(session) == (1, 10, 20)


def test_calls_outlive_their_file_and_its_return_adds_none(shared, session):
    lines = replies(session, 2)
    path = append(claude_path(shared.home, session), *lines)
    shared.sync()
    path.unlink()
    assert shared.spent(session) == (2, 20, 40)
    append(path, *lines)
    assert shared.spent(session) == (2, 20, 40)


def test_a_rollout_that_is_compressed_and_resumed(shared, session):
    plain = codex_path(shared.home, session)
    packed = append(plain.with_suffix(".jsonl.zst"), zstd_frame(encode(rollout(session))))
    assert shared.spent(session) == (2, 250, 0)
    packed.unlink()
    append(plain, *rollout(session), codex_count(330, 80, 3))
    assert shared.spent(session) == (3, 330, 0)


def test_things_that_are_not_transcripts_block_nothing(daemon, session):
    path = append(claude_path(daemon.home, session), *replies(session, 1))
    os.mkfifo(path.with_name("pipe.jsonl"))
    path.with_name("empty.jsonl").touch()
    path.with_name("folder.jsonl").mkdir()
    path.with_name("dangling.jsonl").symlink_to("nowhere")
    path.with_name("loop").symlink_to(path.parent)
    append(codex_path(daemon.home, new_id()).with_suffix(".jsonl.zst"), b"not compressed")
    assert daemon.spent(session) == (1, 10, 20)
    assert daemon.ingest()["files_pending"] == 0


def test_the_agents_own_variables_and_the_xdg_folder(machine):
    xdg, moved, thread = new_id(), new_id(), new_id()
    append(machine.home / f".config/claude/projects/p/{xdg}.jsonl", *replies(xdg, 1))
    assert machine.spent(xdg) == (1, 10, 20)

    claude, codex = machine.root / "claude config", machine.root / "codex home"
    machine.env.update(CLAUDE_CONFIG_DIR=str(claude), CODEX_HOME=str(codex))
    append(claude / f"projects/p/{moved}.jsonl", *replies(moved, 1))
    name = codex_path(machine.home, thread).relative_to(machine.home / ".codex")
    append(codex / name, *rollout(thread))
    assert machine.spent(moved, thread) == [(1, 10, 20), (2, 250, 0)]


def test_files_are_tailed_in_folders_that_appear_later(daemon):
    def expect(session, calls):
        wait_until(lambda: stored_calls(daemon, session) == calls, f"{calls} calls")

    first, second, thread, next_year = (new_id() for _ in range(4))
    path = append(claude_path(daemon.home, first), *replies(first, 1))
    append(codex_path(daemon.home, thread), *rollout(thread))
    expect(first, 1)
    expect(thread, 2)

    append(path, *replies(first, 1))
    expect(first, 2)
    append(path.with_suffix("") / "subagents/workflows/run/agent-a.jsonl", *replies(first, 1))
    append(claude_path(daemon.home, second, "-home-dev-new"), *replies(second, 1))
    append(codex_path(daemon.home, next_year, "2027-01-01T00-00-00"), *rollout(next_year))
    append(codex_path(daemon.home, thread), codex_count(330, 80, 3))
    for session, calls in ((first, 3), (second, 1), (next_year, 2), (thread, 3)):
        expect(session, calls)


def test_huge_lines_in_a_file_above_a_gigabyte(machine, session):
    before = resident_mib(measure_memory(machine))
    first, second, third, fourth = replies(session, 4)
    staged = append(machine.root / "large", first, claude_user(session, "x" * 70_000_000), second)
    # A hole reads as one more line, and takes no room on disk.
    os.truncate(staged, 1100 * MIB)
    append(staged, b"\n", third, claude_user(session, "long " * MIB), fourth)
    path = claude_path(machine.home, session)
    path.parent.mkdir(parents=True)
    staged.rename(path)

    resident = []

    def is_read():
        resident.append(resident_mib(machine))
        return stored_calls(machine, session) == 4 and machine.ingest()["files_pending"] == 0

    wait_until(is_read, "the large file")
    assert skipped(machine) == 2
    assert len(machine.rows("tma1_messages", session, "ts", "message_type = 'user'")) == 1
    assert max(resident) - before < 250
    path.unlink()


def test_appends_to_a_large_file_read_only_the_new_bytes(machine, session):
    filler = claude_line("attachment", session, {}, attachment={"text": "x" * MIB})
    path = append(claude_path(machine.home, session), *[filler] * 50)
    measure_memory(machine).sync()
    size, read, resident = (
        path.stat().st_size,
        machine.ingest()["bytes_read"],
        resident_mib(machine),
    )

    for count in range(1, 201):
        append(path, *replies(session, 1))
        if count % 40 == 0:
            assert machine.spent(session) == (count, 10 * count, 20 * count)
    # Once for numbers and once for text.
    assert machine.ingest()["bytes_read"] - read == 2 * (path.stat().st_size - size)
    assert resident_mib(machine) - resident < 40
    path.unlink()


def calls_without_sync(machine):
    return machine.http("GET", "/api/usage").json()["total"]["calls"]


@pytest.mark.parametrize(
    "moved", [".claude", ".claude/projects", ".claude/projects/-home-dev-shop"]
)
def test_tailing_goes_on_when_a_folder_is_moved_away_and_made_again(machine, moved):
    for folder in (".config/claude", ".codex"):
        (machine.home / folder).mkdir(parents=True)
    for number, session in enumerate((new_id(), new_id(), new_id()), 1):
        append(claude_path(machine.home, session), claude_reply(session, new_id()))
        if number == 1:
            machine.start().sync()
            (machine.home / moved).rename(machine.root / "moved")
        wait_until(lambda n=number: calls_without_sync(machine) == n, "the new call")


def test_a_touched_file_is_not_streamed_again(daemon, session):
    old = claude_reply(session, "old", at="2020-01-01T00:00:00Z")
    path = append(claude_path(daemon.home, session), old)
    daemon.sync()
    with daemon.events() as events:
        os.utime(path, (1, 1))
        daemon.sync()
        append(path, claude_reply(session, "new"))
        assert events.next()["tool_response"] == "Reply new."


def test_a_hook_leads_to_a_transcript_and_its_subagents_outside_the_known_folders(shared, session):
    path = append(claude_path(shared.root / "elsewhere", session), claude_reply(session, new_id()))
    subagent = claude_reply(session, new_id(), agentId="a1")
    append(path.with_suffix("") / "subagents" / "agent-a1.jsonl", subagent)
    shared.hook({"session_id": session, "hook_event_name": "Stop", "transcript_path": str(path)})
    assert shared.spent(session) == (2, 20, 40)
