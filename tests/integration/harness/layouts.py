"""Agents' settings with random content, written in random layouts."""

import json
import re

WORDS = ["plain", "größe ✓", "a//b", "/* x */", 'say "hi", }', "tma1", "C:\\tmp", "#[otel]", ""]
NUMBERS = ["0", "-1", "1.50", "1e3", "12345678901234567890", "0.1"]
EVENTS = ["Stop", "PreToolUse", "SessionStart", "WorktreeCreate", "SomeFutureEvent"]


class Number(str):
    """A number as it is spelt."""


def noise(rng, depth=0):
    kind = rng.randrange(6 if depth < 2 else 4)
    if kind == 4:
        return [noise(rng, depth + 1) for _ in range(rng.randrange(3))]
    if kind == 5:
        return {rng.choice(WORDS): noise(rng, depth + 1) for _ in range(rng.randrange(3))}
    return [rng.choice(WORDS), Number(rng.choice(NUMBERS)), True, None][kind]


def some(rng, members):
    """A random part of a dict, in a random order."""
    return dict(rng.sample(sorted(members.items()), rng.randrange(len(members) + 1)))


def hooks(rng):
    def group():
        hook = {"type": "command", "command": rng.choice(["lint", "/opt/my-tma1-hook.sh"])}
        return {"matcher": "Bash", "hooks": [hook] * rng.randrange(3)}

    return some(rng, {event: [group() for _ in range(rng.randrange(3))] for event in EVENTS})


def settings(rng):
    """Every container that an adapter adds to is absent, empty or in use."""
    servers = {"other": {"command": "other"}, "tma1-like": {"command": "x", "env": {}}}
    members = {
        "hooks": hooks(rng),
        "env": some(rng, {"EDITOR": "vi", "CLAUDE_CODE_ENABLE_TELEMETRY": "1"}),
        "mcpServers": some(rng, servers),
        "mcp": some(rng, servers),
        "telemetry": some(rng, {"logPrompts": False}),
        "experimental": some(rng, {"batch_tool": True}),
        "projects": {"/home/dev/a.b": {"mcpServers": {"tma1": {"command": "theirs"}}}},
        "noise": noise(rng),
        "more": noise(rng),
    }
    return some(rng, members)


class JsonLayout:
    def __init__(self, rng, has_comments):
        self.rng = rng
        self.step = rng.choice(["  ", "    ", "\t", "", None])
        self.colon = rng.choice([":", ": ", " : "])
        self.comma = rng.choice([",", ", "])
        self.has_comments = has_comments and rng.random() < 0.7

    def comment(self, ends_line):
        choices = [" /* a, } */", *([' // "b", ]', " //  "] if ends_line else [])]
        return self.rng.choice(choices) if self.has_comments and self.rng.random() < 0.3 else ""

    def write(self, value, indent=""):
        if isinstance(value, Number):
            return str(value)
        if not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=self.rng.random() < 0.5)
        inner = indent + (self.step or "")
        if isinstance(value, dict):
            items = [self.write(k) + self.colon + self.write(v, inner) for k, v in value.items()]
        else:
            items = [self.write(item, inner) for item in value]
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        return opening + self.join(items, indent, inner) + closing

    def join(self, items, indent, inner):
        if not items:
            padding = self.rng.choice(["", "", " ", "\n" + indent])
            return self.comment("\n" in padding) + padding
        if self.step is None or self.rng.random() < 0.15:
            last = "," if self.has_comments and self.rng.random() < 0.3 else ""
            padding = self.rng.choice(["", " "])
            return padding + self.comma.join(items) + last + self.comment(False) + padding
        last = "," if self.has_comments and self.rng.random() < 0.3 else ""
        commas = [","] * (len(items) - 1) + [last]
        lines = [
            f"\n{inner}{item}{comma}{self.comment(True)}{self.rng.choice(['', '', '', ' '])}"
            for item, comma in zip(items, commas, strict=True)
        ]
        return "".join(lines) + self.comment(True) + "\n" + indent


def saved(rng, text):
    """As some editor would save it."""
    text = text.removesuffix("\n") + rng.choice(["\n", "\n", "", "\n\n"])
    text = text.replace("\n", rng.choice(["\n", "\n", "\r\n"]))
    return rng.choice(["", "", "", "\ufeff"]) + text


def json_text(rng, has_comments=False):
    if rng.random() < 0.05:
        return saved(rng, rng.choice(["", " ", "// nothing yet" if has_comments else ""]))
    return saved(rng, JsonLayout(rng, has_comments).write(settings(rng)))


def parse_json(text):
    """Python's parser, once any comments and trailing commas are out."""
    string = r'("(?:[^"\\]|\\.)*")'
    for pattern in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[]}])"):
        text = re.sub(f"{string}|{pattern}", lambda m: m[1] or " ", text, flags=re.DOTALL)
    return json.loads(text.removeprefix("\ufeff").strip() or "{}")


TOML_PAIRS = [
    'model = "gpt-5.4"   # the usual one',
    "# [mcp_servers.tma1] is not here",
    "notes = '''\n[otel]\nexporter = \"none\"\n'''",
    'story = """a \\\n  "b" \\u00e9"""""',
    "when = 1979-05-27 07:32:00Z",
    "sizes = [\n  1_000, # one\n  [0x1f, -2e-3],\n  { a.b = inf },\n]",
    "\"a.b\".'c d' = true",
    "",
]
# For each table that install adds to: its forms as (pairs of the root, tables).
TOML_FORMS = [
    [
        ([], []),
        (["mcp_servers = {}"], []),
        (['mcp_servers = { other = { command = "x" } } # inline'], []),
        (['mcp_servers.other.command = "x"'], []),
        ([], ["[mcp_servers]"]),
        ([], ['[mcp_servers]\nother = { command = "x" }']),
        ([], ['[ "mcp_servers" . other ]\n  command = "x"', "[mcp_servers.other.env]\nA = 'b'"]),
    ],
    [
        ([], []),
        (["otel = { }"], []),
        (['otel = {environment="dev"}'], []),
        (["otel.log_user_prompt = true"], []),
        ([], ["[otel] # later"]),
        ([], ['[otel]\nenvironment = "dev"\n# metrics_exporter = "none"']),
        ([], ['[otel.trace_exporter.otlp-http]\nendpoint = "https://traces.example"']),
    ],
]
TOML_TABLES = [
    '[projects."/home/dev/a.b"]\ntrust_level = "trusted"',
    '[hooks.state."/home/dev/.codex/hooks.json:stop:0:0"]\ntrusted_hash = "sha256:00"',
    "[[skills.config]]\npath = 'a'\n[[skills.config]]\npath = 'b'",
]


def toml_text(rng):
    pairs = rng.sample(TOML_PAIRS, rng.randrange(4))
    tables = rng.sample(TOML_TABLES, rng.randrange(3))
    for forms in TOML_FORMS:
        more_pairs, more_tables = rng.choice(forms)
        pairs += more_pairs
        tables += more_tables
    rng.shuffle(pairs)
    rng.shuffle(tables)
    return saved(rng, "\n".join(pairs + [rng.choice(["", "\n"]) + table for table in tables]))


def markdown_text(rng):
    lines = ["# Shop", "", "Use `<!-- tma1:start -->` nowhere.", "größe ✓  "]
    return saved(rng, "\n".join(rng.sample(lines, rng.randrange(5))))
