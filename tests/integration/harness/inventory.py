"""What tma1 offers, read from the program and from its sources."""

import re
from dataclasses import dataclass
from functools import cache

from .machine import REPOSITORY
from .mcp import Mcp, request

FLAG = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")
VARIABLE = re.compile(r"(?<![A-Z0-9_])(?:-D)?(TMA1_[A-Z0-9_]*[A-Z0-9])\b")


@dataclass(frozen=True)
class Command:
    flags: set
    actions: set


@cache
def sources(*patterns):
    """The text of the checkout's files that match."""
    paths = sorted(path for pattern in patterns for path in REPOSITORY.glob(pattern))
    assert paths, patterns
    return "\n".join(path.read_text(errors="replace") for path in paths if path.is_file())


def _actions(machine, name, usage):
    """The usage line has them, or else the refusal of an unknown one does."""
    operands = usage.partition(f"tma1 {name}")[2].replace("[flags]", "")
    if "ACTION" not in operands:
        return set(re.findall(r"(?<![\w=-])[a-z][a-z-]+\b", operands))
    refusal = machine.run(name, "no-such-action", check=False).stderr
    choices = re.search(r"(?:choices are|choose) (.+?)(?:, not |;|$)", refusal)
    assert choices, refusal
    return set(re.split(r", | or ", choices[1]))


def commands(machine):
    """{name: Command}"""
    found = {}
    for name in re.findall(r"^  ([a-z-]+) +[A-Z]", machine.run("help").stdout, re.MULTILINE):
        text = machine.run("help", name).stdout
        flags = re.findall(r"^  (--[a-z0-9-]+)", text.partition("\nFlags:\n")[2], re.MULTILINE)
        found[name] = Command(set(flags), _actions(machine, name, text.splitlines()[0]))
    return found


def flags_in(*patterns):
    """The flags that a program with a parser of its own compares its arguments with."""
    return set(re.findall(r'"(--[a-z-]+)"', sources(*patterns))) - {"--help"}


def tools(machine):
    """{name: its arguments}, with every part of the knowledge layer on."""
    machine.env["TMA1_KNOWLEDGE"] = ",".join(f"{switch}=on" for switch in switches())
    with Mcp(machine) as mcp:
        listed = mcp.ask(request(1, "tools/list"))["result"]["tools"]
    return {tool["name"]: set(tool["inputSchema"].get("properties", {})) for tool in listed}


def switches():
    return set(re.findall(r'\[FEATURE_\w+\] = \{?"(\w+)"', sources("src/config/*.c")))


def variables():
    """Those that the programs read."""
    return set(
        re.findall(r'"(TMA1_[A-Z0-9_]*[A-Z0-9])"', sources("src/**/*.[ch]", "include/**/*.h"))
    )


def settings():
    """The keys of settings.json."""
    text = sources("src/config/*.c")
    in_table = re.findall(r'\[SETTING_\w+\] =\s*\{"(\w+)"', text)
    return set(in_table + re.findall(r'settings_get\(\w+, "\w+", "(\w+)"', text))


def routes():
    """{(method, path)}. A path that ends in a slash stands for all beneath it."""
    text = sources("src/api/**/*.[ch]", "include/**/*.h")
    macros = dict(re.findall(r"^#define (\w+) (.*\"[\w/-]+\")$", text, re.MULTILINE))

    def spelled(expression):
        parts = re.findall(r'"([^"]*)"|(\w+)', expression)
        return "".join(literal or spelled(macros[macro]) for literal, macro in parts)

    tables = "".join(re.findall(r"struct route \w+\[\] = \{(.*?)\};", text, re.DOTALL))
    entries = re.findall(r'\{([^{},]+),\s+(?:"([A-Z]+)"|NULL),', tables)
    assert len(entries) == tables.count("{") - tables.count("{NULL}")
    return {(method or "ANY", spelled(path)) for path, method in entries}


def operations():
    """What /api/knowledge/ takes."""
    pattern = r"struct operation operations\[\] = \{\n(.*?)^\};"
    tables = re.findall(pattern, sources("src/knowledge/**/*.c"), re.MULTILINE | re.DOTALL)
    return set(re.findall(r'^    \{\s*"(\w+)",', "".join(tables), re.MULTILINE))


def rules():
    table = re.search(r"rule_names\[\w+\] = \{(.*?)\}", sources("src/config/*.c"), re.DOTALL)
    return set(re.findall(r'"(\w+)"', table[1]))
