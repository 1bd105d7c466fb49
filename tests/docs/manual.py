"""Reads the pages of the manual. docs/contributing.md explains the marks on samples."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(
    r"^(?: *<!-- (?P<mark>[a-z ]+): (?P<value>[^\n]+) -->\n)?"
    r"(?P<indent> *)(?P<fence>```+)(?P<language>\w*)[^\n]*\n(?P<code>.*?)^ *(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)
MARKS = {"python": {None, "not run"}, "mojo": {None, "not run", "prints", "file"}}


@dataclass
class Sample:
    language: str
    line: int
    code: str
    mark: str | None
    value: str | None


def samples_of(page):
    text = page.read_text()
    for block in FENCED.finditer(text):
        if block["language"] in MARKS:
            line = text.count("\n", 0, block.start("code")) + 1
            if block["mark"] not in MARKS[block["language"]]:
                raise ValueError(f"{page}:{line}: '{block['mark']}' is no mark for this sample")
            code = re.sub(f"(?m)^{block['indent']}", "", block["code"])
            yield Sample(block["language"], line, code, block["mark"], block["value"])


def prose_of(page):
    return FENCED.sub("", page.read_text())


def links_of(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"(`+).+?\1", "", prose_of(page)))


def anchors_of(page):
    """As GitHub names the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
