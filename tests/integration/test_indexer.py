"""What kind of project a folder holds."""

import json

import pytest
from harness import new_id, wait_until
from harness.projects import Project

TOOLED = json.dumps({"devDependencies": {"mocha": "1", "jest": "1"}})
STACKS = [
    (["go.mod"], "go", "go", "go test"),
    (["Cargo.toml", "Makefile"], "rust", "make (wraps cargo)", "cargo test"),
    (["pyproject.toml", "setup.py"], "python", "pip / poetry", "pytest"),
    (["requirements.txt"], "python", "pip", "pytest"),
    (["package.json"], "javascript", "npm", None),
    (["package.json", "tsconfig.json", "pnpm-lock.yaml"], "typescript", "pnpm", None),
    (["pom.xml"], "java", "maven", "junit"),
    (["build.gradle.kts"], "kotlin", "gradle", "junit"),
    (["composer.json"], "php", "composer", "phpunit"),
    (["Gemfile"], "ruby", "bundler", "rspec"),
    (["mix.exs"], "elixir", "mix", "exunit"),
    (["CMakeLists.txt", "src/base/a.c"], "c", "cmake", "ctest"),
    (["CMakeLists.txt", "pyproject.toml", "src/a.cc"], "c++", "cmake", "ctest"),
    (["meson.build", "a.cpp"], "c++", "meson", "meson test"),
    (["Makefile", "main.c"], "c", "make", None),
    (["Makefile"], None, "make", None),
]


def indexed(shared, files):
    return Project(shared, shared.home / new_id() / "shop", files, git=False).watch()


@pytest.mark.parametrize(("names", "language", "build", "test"), STACKS)
def test_the_markers_decide(shared, names, language, build, test):
    state = indexed(shared, dict.fromkeys(names, "")).ask("state")
    found = [state.get(key) for key in ("language", "build_system", "test_framework")]
    assert found == [language, build, test]


@pytest.mark.parametrize("text", [TOOLED, "\ufeff" + TOOLED.replace(" ", "\r\n") + "\r\n"])
def test_the_test_runner_is_the_first_known_dependency(shared, text):
    assert indexed(shared, {"package.json": text}).ask("state")["test_framework"] == "jest"


def test_the_whole_index_is_answered_and_stored_once(shared):
    folders = [f"d{n:02}" for n in range(30)]
    names = ["go.mod", "package.json", "README.md", "AGENTS.md", "notes.txt"]
    names += [f"{folder}/a" for folder in [*folders, ".hidden", "build", "coverage"]]
    project = indexed(shared, dict.fromkeys(names, ""))
    project.hook("UserPromptSubmit", cwd=str(project.path / "d00"))
    state = project.ask("state")
    assert state.pop("indexed_at")
    assert state == {
        "project": "shop",
        "root": str(project.path),
        "language": "go",
        "frameworks": ["javascript"],
        "build_system": "go",
        "test_framework": "go test",
        "key_files": ["AGENTS.md", "README.md", "go.mod", "package.json"],
        "top_level_dirs": folders[:24],
    }
    (row,) = wait_until(lambda: project.rows("tma1_project_state", '"root", module_summary'))
    assert row["root"] == str(project.path)
    assert json.loads(row["module_summary"]) == {"top_level_dirs": folders[:24]}
