import re

import pytest

import faceviz
from docs.generate import commands, filled
from faceviz.engine.methods.registry import METHOD_NAMES
from faceviz.learn.demos.parts import measured
from tests.docs.pages import BLOCK, CARDS, MANUAL, PAGES, REFERENCE, ROOT, name, text


def links(page):
    """Each local link's file and anchor."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", BLOCK.sub("", text(page)))):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page.resolve(), anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    broken = [link for link in links(page) if not link[0].exists() or (link[1] and link[1] not in anchors(link[0]))]
    assert not broken


def test_every_page_and_picture_is_linked():
    linked = {path for page in PAGES for path, _ in links(page) if path != page.resolve()}
    assert {path.resolve() for path in [*PAGES[1:], *ROOT.glob("docs/images/*")]} <= linked


def test_the_code_names_only_pages_that_exist():
    files = [path for folder in ("faceviz", "training", "benchmarks") for path in ROOT.glob(f"{folder}/**/*.py")]
    named = {page for path in files for page in re.findall(r"docs/[\w/-]+\.md", text(path))}
    assert named and named <= set(map(name, PAGES))


@pytest.mark.parametrize("page", [page for page in REFERENCE if "<!-- generated" in text(page)], ids=name)
def test_generated_tables_are_current(page, qapp):
    assert filled(text(page)) == text(page), "Run python -m docs.generate"


def test_the_manual_stays_short():
    assert sum(len(text(page).split()) for page in MANUAL + CARDS) <= 9000


def test_commands_in_running_text_exist():
    """Those of the results take too long to run here."""
    flags = {key: {flag for each in it.params for flag in each.opts + each.secondary_opts} for key, it in commands()}
    prose = "\n".join(BLOCK.sub("", text(page)) for page in PAGES)
    lines, modules = re.findall(r"`(faceviz [a-z][^`]*)`", prose), re.findall(r"python -m ([\w.]+\w)", prose)
    for line in lines:
        (command,) = [key for key in flags if f"{line} ".startswith(f"{key} ")]
        assert set(re.findall(r"--[\w-]+", line)) <= flags[command], line
    for module in modules:
        path = ROOT.joinpath(*module.split("."))
        assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), module
    assert lines and modules


def test_every_public_name_is_described():
    words = re.findall(r"\w+", text(ROOT / "docs/python.md") + text(ROOT / "docs/reference/python.md"))
    assert set(faceviz.__all__) <= set(words)


def table_rows(page, first_heading):
    """The rows of the table whose header starts so, by their first cell's words before any comma."""
    table = text(ROOT / page).split(f"| {first_heading} |")[1].split("\n\n")[0]
    rows = ([cell.strip(" *") for cell in line.strip("|").split("|")] for line in table.splitlines()[2:])
    return {row[0].split(",")[0].removesuffix("s"): [cell.split(" ")[0].strip("*") for cell in row[1:]] for row in rows}


def test_the_readme_gives_each_method_its_own_rates_of_the_results():
    readme = table_rows("README.md", "Frontal against")
    studio, everyday = table_rows("docs/results.md", "Method"), table_rows("docs/results.md", "EER")
    assert len(readme) == 4
    assert readme == {name: [*studio[name][1:], everyday[name][1], everyday[name][0]] for name in readme}


def test_the_readme_repeats_only_figures_of_the_results():
    figures, results = (set(re.findall(r"\d+\.\d+", text(ROOT / page))) for page in ("README.md", "docs/results.md"))
    assert figures - results == {"3.11", "3.14"}  # Python's versions.


def test_the_lessons_quote_the_results():
    def rows(first_heading):
        table = text(ROOT / "docs/results.md").split(f"| {first_heading} |")[1].split("\n\n")[0]
        return [[cell.strip() for cell in line.strip("|").split("|")] for line in table.splitlines()[2:]]

    quoted = [[*both["score"], *both["verdict"]] for views in measured.GROUPS.values() for both in views.values()]
    assert quoted == [[*map(float, row[3:])] for row in rows("Neutral against")]
    assert [f"/{count}" for count in measured.PEOPLE.values()] == [
        row[2][row[2].index("/") :] for row in rows("Neutral against")[::2]
    ]
    assert {
        row[0]: (float(row[1]), float(row[2])) for row in rows("Strangers with a network")
    } == measured.NETWORK_STRANGERS
    rates = table_rows("docs/results.md", "EER") | table_rows("docs/results.md", "EER with a network")
    for column, view in enumerate(("profile", "frontal")):
        quoted = measured.EQUAL_ERRORS[view]
        assert quoted == {key: float(rates[METHOD_NAMES[key]][column]) for key in quoted}


def test_the_changelog_starts_with_this_version():
    assert re.search(r"^## (.*)", text(ROOT / "CHANGELOG.md"), re.M)[1] == faceviz.__version__
