"""The manual is true: its examples run, its links lead somewhere, and its lists are complete.

Each `sh` block runs as it is written, with the port changed, and each `sql` block is a recipe with
expected rows in harness/recipes.py. `<!-- not run: REASON -->` above a block exempts it.
"""

import json
import re
import shutil
import subprocess
import tomllib
from collections import defaultdict

import pytest
from harness import BUILD, inventory
from harness.inventory import FLAG, VARIABLE, Command
from harness.machine import REPOSITORY
from harness.manual import PAGES, Page, links, spans
from harness.net import DEADLINE
from harness.recipes import CHECKS
from harness.recordings import steps
from harness.workshop import Claude, Workshop

# Their commands build, install or time tma1, which other stages and tests do.
ABOUT_THE_CHECKOUT = {
    f"docs/{name}.md" for name in ("development", "installing", "performance", "reliability")
}
EXAMPLE_PAGES = [page for page in PAGES.values() if page.name not in ABOUT_THE_CHECKOUT]
RECIPES = {block.heading: block.text for page in PAGES.values() for block in page.runnable("sql")}
# The examples get no other program, so that none can find a real agent or browser.
PROGRAMS = ("cat", "curl", "make")
CART = """def total(items):
    subtotal = sum(line_price(item) for item in items)
    return round(subtotal, 2)

def line_price(item):
    return item.price + item.quantity
"""


@pytest.fixture(scope="module")
def answers(shared):
    """{recipe: rows}, taken while the store holds the recordings and nothing else."""
    for channel in steps(shared).values():
        for deliver in channel:
            deliver()
    shared.sync()
    return {heading: shared.query(sql) for heading, sql in RECIPES.items()}


@pytest.fixture(scope="module")
def project(shared, answers):
    """The repository that the examples are run in, where an agent has fixed a file."""
    shop = Workshop(shared, {"src/cart.py": CART, "Makefile": "test serve:\n\t@:\n"})
    shop.path = shop.path.rename(shared.home / "shop")
    Claude(shop, "Fix the total.").edit("src/cart.py", "price + item", "price * item")
    shop.commit("Fix the total")
    programs = shared.root / "bin"
    programs.mkdir()
    (programs / "tma1").symlink_to(BUILD / "tma1")
    for name in PROGRAMS:
        assert shutil.which(name), f"the examples need {name}"
        (programs / name).symlink_to(shutil.which(name))
    return shop.path


@pytest.mark.parametrize("name", [page.name for page in EXAMPLE_PAGES if page.runnable("sh")])
def test_the_commands_of_a_page_succeed(shared, project, name):
    for block in PAGES[name].runnable("sh"):
        hosts = set(re.findall(r"https?://([^/\s']+)", block.text))
        assert hosts <= {"localhost:14318"}, f"an example may not reach {hosts}"
        # curl exits with 0 after a 404 unless it is told otherwise.
        script = 'curl() { command curl --fail --show-error "$@"; }\n' + block.text
        ended = subprocess.run(
            [shutil.which("bash"), "-euxo", "pipefail", "-c"]
            + [script.replace("localhost:14318", f"localhost:{shared.port}")],
            env=shared.env | {"PATH": str(shared.root / "bin")},
            cwd=project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=DEADLINE,
            check=False,
        )
        assert ended.returncode == 0, f"under '{block.heading}':\n{ended.stdout}{ended.stderr}"


def test_few_examples_are_exempt():
    blocks = [block for page in EXAMPLE_PAGES for block in page.blocks]
    examples = [block for block in blocks if block.language in ("sh", "sql")]
    exempt = [block for block in examples if block.reason]
    assert len(exempt) * 5 <= len(examples)


@pytest.mark.parametrize("name", PAGES)
def test_each_block_names_its_language_and_parses(name):
    """A command or a query under another name would never be run."""
    parsers = {"json": json.loads, "toml": tomllib.loads}
    for block in PAGES[name].blocks:
        if block.language in parsers:
            parsers[block.language](block.text)
        elif block.language not in ("sh", "sql") and name not in ABOUT_THE_CHECKOUT:
            assert block.language in ("text", "markdown", "ts"), block
            assert not re.match(r"\$ |tma1 |curl |SELECT ", block.text), block


def test_each_recipe_has_a_heading_and_a_check_of_its_own():
    headings = [block.heading for page in PAGES.values() for block in page.runnable("sql")]
    assert sorted(headings) == sorted(CHECKS)


@pytest.mark.parametrize("heading", CHECKS)
def test_a_recipe_gives_what_was_recorded(answers, heading):
    assert answers[heading]
    CHECKS[heading](answers[heading])


def destinations(page):
    """(file, anchor) for each link within the checkout."""
    for link in links(re.sub(r"`[^`]*`", "", page.prose)):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.path.parent / path).resolve() if path else page.path, anchor


def test_links_lead_to_files_and_headings():
    others = [*REPOSITORY.glob("*/README.md"), *REPOSITORY.glob("tests/*/README.md")]
    broken = [
        f"{page.name}: {path.name}#{anchor}"
        for page in [*PAGES.values(), *map(Page, others)]
        for path, anchor in destinations(page)
        if not path.exists() or (anchor and anchor not in Page(path).sections)
    ]
    assert not broken, "\n".join(broken)


def test_each_page_is_in_a_table_of_contents():
    contents = PAGES["README.md"], PAGES["docs/reference/README.md"]
    listed = {path for page in contents for path, _ in destinations(page)}
    assert [page.name for page in PAGES.values() if page.path not in listed] == []


def test_the_paths_that_the_manual_names_exist():
    """Other pages also name the files of users' projects, in examples."""
    pages = [PAGES[name] for name in ("docs/architecture.md", "docs/development.md")]
    pattern = r"(?:src|include|sql|web|tests|packaging)/[\w./-]*"
    paths = {span for page in pages for span in spans(page.prose) if re.fullmatch(pattern, span)}
    assert paths
    assert [path for path in sorted(paths) if not (REPOSITORY / path).exists()] == []


@pytest.fixture(scope="module")
def commands(shared):
    return inventory.commands(shared)


def flags_of(text):
    return set(FLAG.findall(" ".join(spans(text))))


def test_the_page_of_commands_has_each_with_its_actions_and_flags(commands):
    """A row has the flags that it names, and those of the sections of the page that it links to."""
    page = PAGES["docs/commands.md"]
    documented = defaultdict(lambda: Command(set(), set()))
    for synopsis, description, *_ in page.rows():
        first, *actions = spans(synopsis)
        if first.startswith("tma1 "):
            shared_flags = [
                page.sections[link[1:]] for link in links(description) if link[0] == "#"
            ]
            command = documented[first.split()[1]]
            command.actions.update(action.split()[0] for action in actions)
            command.flags.update(*map(flags_of, [description, *shared_flags]))
    assert documented.keys() == commands.keys()
    for name, command in commands.items():
        assert documented[name] == command, name


def test_the_pages_of_the_other_programs_have_their_flags():
    for name, files in [("hooks", "src/hook/*.c"), ("builtin-store", "src/store/builtin/*.c")]:
        assert flags_of(PAGES[f"docs/reference/{name}.md"].prose) == inventory.flags_in(files)


def test_no_page_uses_a_command_or_flag_that_is_gone(commands):
    others = inventory.flags_in("src/store/builtin/*.c", "include/tma1/store/guard.h")
    known = {name: command.flags for name, command in commands.items()} | {"store": others}
    wrong = []
    for page in PAGES.values():
        for code in page.code():
            # Past `--`, a quote, an operator or a comment, the words are no longer tma1's.
            for name, rest in re.findall(
                r"(?<![\w./-])tma1 ([a-z][a-z-]*)((?:(?! -- )[^'|&;#])*)", code
            ):
                if name not in known or set(FLAG.findall(rest)) - known[name] - {"--help"}:
                    wrong.append(f"{page.name}: {code}")
    assert not wrong, "\n".join(wrong)


def first_cells(name):
    return {span for row in PAGES[name].rows() for span in spans(row[0])}


def test_the_page_of_configuration_has_each_variable_and_setting():
    page = PAGES["docs/configuration.md"]
    listed = {name for name in first_cells(page.name) if VARIABLE.fullmatch(name)}
    # The service knows the variables of the scripts too, so as to leave them out.
    elsewhere = first_cells("docs/installing.md") | first_cells("docs/development.md")
    assert listed == inventory.variables() - (elsewhere - listed)
    with_keys = [row for row in page.rows() if VARIABLE.search(row[0]) and len(row) == 4]
    assert {key for row in with_keys for key in spans(row[1])} == inventory.settings()


def test_the_variables_of_scripts_are_documented_and_none_is_gone():
    mentioned = {name for page in PAGES.values() for name in VARIABLE.findall(page.text)}
    scripts = inventory.sources("packaging/*.sh", "packaging/run")
    assert set(re.findall(r"\$\{?(TMA1_\w+)", scripts)) - mentioned == set()
    build = inventory.sources("CMakeLists.txt", "cmake/*", "web/*.js")
    tests = inventory.sources("tests/*", "tests/**/run", "tests/**/*.py", "tests/**/*.ts")
    assert (
        mentioned - inventory.variables() - set(VARIABLE.findall(scripts + build + tests)) == set()
    )


def test_the_page_of_the_api_has_each_route():
    listed = [cell.split() for cell in first_cells("docs/http-api.md") if " /" in cell]
    assert {(method, path.partition("<")[0]) for method, path in listed} == inventory.routes()


def test_no_page_names_a_route_that_is_gone():
    """The measurements also name the routes of other tools."""
    paths = {path for _, path in inventory.routes()}
    prefixes = tuple(path for path in paths if path.endswith("/") and path != "/")
    gone = [
        f"{page.name}: {path}"
        for page in PAGES.values()
        if page.name != "docs/performance.md"
        for path in re.findall(r"(?:(?<![\w/])|(?<=14318))/api/[\w/-]+", " ".join(page.code()))
        if path not in paths and not path.startswith(prefixes)
    ]
    assert not gone, "\n".join(gone)


def test_the_page_of_tools_has_each_with_its_arguments_and_the_api_each_operation(machine):
    tools = inventory.tools(machine)
    documented = {
        spans(name)[0]: set(spans(re.sub(r"\(.*?\)", "", arguments)))
        for name, arguments, _ in PAGES["docs/mcp.md"].rows()
    }
    for name in tools.keys() & documented.keys() & inventory.operations():
        documented[name] |= tools[name] & {"project", "session"}  # said once, above the table
    assert documented == tools
    listed = first_cells("docs/reference/knowledge-api.md")
    assert listed == inventory.operations() - tools.keys()


def test_each_rule_and_switch_is_in_its_table():
    rules = re.findall(r"^\| `(\w+)`", PAGES["docs/agent-loop.md"].sections["rules"], re.MULTILINE)
    assert set(rules) == inventory.rules()
    assert first_cells("docs/knowledge.md") == inventory.switches() - {"knowledge"}
