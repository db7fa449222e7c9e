import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = sorted(ROOT.glob("docs/reference/*.md"))
CARDS = sorted(ROOT.glob("resources/models/*.md"))
PAGES = [*MANUAL, *REFERENCE, *CARDS, ROOT / "CHANGELOG.md"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def text(page):
    return page.read_text("utf-8")


def name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return [code for kind, code in BLOCK.findall(text(page)) if kind == language]
