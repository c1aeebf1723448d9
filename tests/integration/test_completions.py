"""The manual page and the completions offer what `tma1 help` lists, each in its real program."""

import re
import shlex
import shutil
import subprocess

import pytest
from harness import Machine
from harness.net import DEADLINE

BASH = """
source ./script
for line in "$@"; do
    read -ra COMP_WORDS <<<"$line"
    [[ $line != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _tma1
    echo "${COMPREPLY[*]}"
done
"""

FISH = """
source ./script
for line in $argv
    echo (complete -C $line | string replace -r '\\t.*' '')
end
"""

# zsh completes only in its line editor, so a second one runs on a terminal and notes each match.
ZSH_SETUP = """
fpath=($PWD $fpath); autoload compinit; compinit -uD
compadd() {
    local -a found
    [[ " $* " == *' -'[ODA]' '* ]] || { builtin compadd -O found "$@"; matches+=($found) }
    builtin compadd "$@"
}
note() { matches=(); zle complete-word; print -r -- $matches >>answers; BUFFER='echo AN""SWERED' }
zle -N note; bindkey '^T' note; unsetopt autolist
"""
ZSH = """
cp script _tma1
zmodload zsh/zpty
zpty editor zsh -fi
zpty -w editor 'source ./setup; echo AN""SWERED'
zpty -r editor seen '*ANSWERED*'
for line in "$@"; do
    zpty -w editor "$line"$'\\C-t'
    zpty -r editor seen '*ANSWERED*'
done
zpty -d editor
cat answers
"""

DRIVERS = {
    "bash": ["bash", "-c", BASH, "bash"],
    "fish": ["fish", "--no-config", "-c", FISH],
    "zsh": ["zsh", "-fc", ZSH, "zsh"],
}


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("user"))
    yield machine
    assert not machine.close()


@pytest.fixture(scope="module")
def commands(user):
    return set(re.findall(r"^  ([a-z][a-z0-9-]*) ", user.run("help").stdout, re.MULTILINE))


def flags_of(user, command):
    return set(re.findall(r"^  (--[a-z0-9-]+)", user.run("help", command).stdout, re.MULTILINE))


def run(user, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    options = {"capture_output": True, "text": True, "timeout": DEADLINE, "check": False}
    result = subprocess.run(command, env={**user.env, "TERM": "xterm"}, cwd=user.home, **options)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return result.stdout


@pytest.mark.parametrize("shell", DRIVERS)
def test_a_shell_completes_commands_actions_and_flags(user, commands, shell):
    (user.home / "script").write_text(user.run("completions", shell).stdout)
    (user.home / "setup").write_text(ZSH_SETUP)
    expected = {
        "tma1 ": commands,
        "tma1 help ": commands,
        "tma1 service ": {"install", "start", "stop", "restart", "status", "uninstall", "env"},
        "tma1 task re": {"ready", "reopen", "release"},
        "tma1 install --": flags_of(user, "install") | {"--help"},
        "tma1 prices set x --": flags_of(user, "prices") | {"--help"},
        "tma1 usage --by ": set(),
    }
    # bash leaves files to readline.
    if shell != "bash":
        expected["tma1 import setu"] = {"setup"}
    answers = run(user, [*DRIVERS[shell], *expected]).splitlines()
    offered = {line: set(answer.split()) for line, answer in zip(expected, answers, strict=True)}
    assert offered == expected, shlex.join(answers)


def test_an_unknown_shell_is_refused(user):
    result = user.run("completions", "csh", check=False)
    assert result.returncode == 1 and "bash, zsh or fish" in result.stderr


def test_the_manual_page_is_valid_and_has_every_command(user, commands):
    (user.home / "tma1.1").write_text(user.run("help", "--man").stdout)
    assert run(user, ["mandoc", "-Tlint", "-Wwarning", "tma1.1"]) == ""
    page = re.sub(".\b", "", run(user, ["mandoc", "-Tascii", "tma1.1"]))
    assert len(commands) > 30
    assert set(re.findall(r"^   tma1 ([a-z0-9-]+)", page, re.MULTILINE)) == commands
    assert set(re.findall(r"--[a-z0-9-]+", page)) >= flags_of(user, "prices")
