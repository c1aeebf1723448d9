"""Which prompt names a session."""

from harness import files


def title(machine, session):
    machine.sync()
    return machine.rows("tma1_sessions", session, "title")[0]["title"]


def command(name, words):
    return f"<command-name>{name}</command-name>\n<command-args>{words}</command-args>"


def test_a_slash_command_with_a_sentence_is_a_prompt(shared, session):
    texts = [command("/model", "opus"), command("/goal", "simplify the cart"), "Go on."]
    lines = [files.claude_user(session, text, at) for at, text in enumerate(texts)]
    files.append(files.claude_path(shared.home, session), *lines)
    assert title(shared, session) == "/goal simplify the cart"
    origins = [row["origin"] for row in shared.rows("tma1_messages", session, "origin")]
    assert origins == ["agent", "person", "person"]


def test_a_hook_names_a_session_until_its_transcript_does(shared, session):
    for prompt in ("<task-notification>done", "Fix  the\ncart."):
        hook = {"session_id": session, "hook_event_name": "UserPromptSubmit", "prompt": prompt}
        shared.hook(hook)
    assert title(shared, session) == "Fix the cart."
    files.append(files.claude_path(shared.home, session), files.claude_user(session, "Hello."))
    assert title(shared, session) == "Hello."
