"""Editors' stores, built from descriptions of their formats.

Each `write_*` records the same scene: a prompt, a thought, a command that exits with 2, an edit of
one line, and a reply. Each plants a credential where that editor keeps one.
"""

from .cascade import write_antigravity, write_devin
from .cursor import (
    cursor_state,
    cursor_tool,
    put_bubble,
    put_composer,
    write_cursor,
    write_cursor_cli,
)
from .goose import goose_store, write_goose
from .scene import (
    COMMAND,
    CREDENTIAL,
    MACOS,
    MODEL,
    OUTPUT,
    REPLY,
    START_MS,
    THOUGHT,
    Chat,
    Store,
    iso,
    write,
)
from .vscode import lines, vscode_path, vscode_request, vscode_state, write_vscode
from .zed import put_thread, write_zed, zed_store

__all__ = [
    "COMMAND",
    "CREDENTIAL",
    "Chat",
    "MACOS",
    "MODEL",
    "OUTPUT",
    "REPLY",
    "START_MS",
    "Store",
    "THOUGHT",
    "cursor_state",
    "cursor_tool",
    "goose_store",
    "iso",
    "lines",
    "put_bubble",
    "put_composer",
    "put_thread",
    "vscode_path",
    "vscode_request",
    "vscode_state",
    "write",
    "write_antigravity",
    "write_cursor",
    "write_cursor_cli",
    "write_devin",
    "write_goose",
    "write_vscode",
    "write_zed",
    "zed_store",
]
