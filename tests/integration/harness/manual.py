"""The pages of the manual, taken apart into blocks, code spans, links and table rows."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass

from .machine import REPOSITORY

FENCED = re.compile(
    r"^(?: *<!-- not run: (?P<reason>.+) -->\n)?(?P<indent> *)```(?P<language>\w*)\n"
    r"(?P<text>(?s:.*?))^(?P=indent)```$",
    re.MULTILINE,
)
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    heading: str  # the nearest one above it
    reason: str | None  # why it cannot be run, from a comment `<!-- not run: REASON -->` above it


def spans(text):
    """What stands between backticks."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", text)]


def links(text):
    return re.findall(r"\]\(([^)\s]+)\)", text)


def anchor(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


class Page:
    def __init__(self, name):
        self.name = str(name)
        self.path = REPOSITORY / name
        self.text = self.path.read_text()
        self.prose = FENCED.sub("", self.text)
        self.blocks = [self._block(found) for found in FENCED.finditer(self.text)]
        self.sections = self._sections()

    def _block(self, found):
        heading = HEADING.findall(FENCED.sub("", self.text[: found.start()]))[-1]
        return Block(found["language"], textwrap.dedent(found["text"]), heading, found["reason"])

    def _sections(self):
        """{anchor: the prose up to the next heading}"""
        parts = HEADING.split(self.prose)
        sections, seen = {}, Counter()
        for heading, prose in zip(parts[1::2], parts[2::2], strict=True):
            name = anchor(heading)
            sections[f"{name}-{seen[name]}" if seen[name] else name] = prose
            seen[name] += 1
        return sections

    def runnable(self, language):
        return [block for block in self.blocks if block.language == language and not block.reason]

    def code(self):
        """Each code span, and each line of a shell block."""
        scripts = [block.text for block in self.blocks if block.language == "sh"]
        return spans(self.prose) + "".join(scripts).replace("\\\n", " ").splitlines()

    def rows(self):
        """The cells of each table row whose first cell starts with code."""
        lines = re.findall(r"^ *\| (`.*)\|$", self.prose, re.MULTILINE)
        return [re.split(r"(?<!\\)\|", line) for line in lines]


def _read_pages():
    paths = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
    pages = [Page(path.relative_to(REPOSITORY)) for path in paths]
    return {page.name: page for page in pages}


PAGES = _read_pages()
