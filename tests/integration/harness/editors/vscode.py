"""Chats in VS Code."""

import json

from ..files import new_id
from .scene import COMMAND, LINUX, MODEL, OUTPUT, REPLY, START_MS, THOUGHT, editor_state, write


def vscode_path(home, chat, suffix=".jsonl", base=LINUX, product="Code"):
    workspace = home / base / product / "User/workspaceStorage" / chat.word
    write(workspace / "workspace.json", {"folder": chat.uri})
    editor_state(workspace / "state.vscdb").close()
    return workspace / "chatSessions" / f"{chat.id}{suffix}"


def vscode_state(chat, *requests):
    state = {"version": 3, "sessionId": chat.id, "creationDate": START_MS}
    return state | {"customTitle": chat.title, "requests": list(requests)}


def vscode_request(prompt, seconds=1, **more):
    request = {"requestId": f"request_{seconds}", "timestamp": START_MS + seconds * 1000}
    return request | {"message": {"text": prompt}, "modelId": f"copilot/{MODEL}"} | more


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def write_vscode(home, chat, suffix=".jsonl", **where):
    def call(name, call_id, **arguments):
        return {"id": call_id, "name": name, "arguments": json.dumps(arguments)}

    shown = {"kind": "toolInvocationSerialized", "isConfirmed": {"type": 1}, "isComplete": True}
    terminal = {"toolSpecificData": {"terminalCommandState": {"exitCode": 2}}}
    parts = [
        {"kind": "thinking", "value": THOUGHT},
        shown | {"toolId": "run_in_terminal", "toolCallId": new_id()} | terminal,
        shown | {"toolId": "copilot_replaceString", "toolCallId": chat.edit},
        {"value": REPLY},
    ]
    edit = call(
        "replace_string_in_file", chat.edit, filePath=chat.file, oldString="old", newString="new"
    )
    rounds = [
        {"response": "", "toolCalls": [call("run_in_terminal", chat.run, command=COMMAND), edit]},
        {"response": REPLY, "toolCalls": []},
    ]
    results = {chat.run: {"content": [{"value": {"node": {"children": [{"text": OUTPUT}]}}}]}}
    request = vscode_request(
        chat.prompt,
        response=parts,
        result={"metadata": {"toolCallRounds": rounds, "toolCallResults": results}},
        modelTotals=[
            {"model": MODEL, "inputTokens": 1000, "cachedTokens": 100, "outputTokens": 40}
        ],
    )
    log = lines(
        {"kind": 0, "v": vscode_state(chat)}, {"kind": 2, "k": ["requests"], "v": [request]}
    )
    write(
        vscode_path(home, chat, suffix, **where),
        log if suffix == ".jsonl" else vscode_state(chat, request),
    )
