"""The manual's links lead somewhere, and the scripts that it shows are those of docs/examples."""

import re
from pathlib import Path
from textwrap import dedent

from harness import HERE, Store, expect_equal, test

ROOT = HERE.parents[1]
FENCED_CODE = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
INDENTED_CODE = re.compile(r"(?<=\n\n)    .*\n(?:\n*    .*\n)*")
LINK = r"\]\(([^)\s]+)\)"


def prose_of(page: Path) -> str:
    return INDENTED_CODE.sub("", FENCED_CODE.sub("", page.read_text("utf-8")))


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page: Path, link: str) -> bool:
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@test()
def links_resolve(store: Store) -> None:
    links = [
        (page, link)
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
        for link in re.findall(LINK, re.sub(r"`[^`]*`", "", prose_of(page)))
        if "://" not in link
    ]
    broken = [f"{page.relative_to(ROOT)}: {link}" for page, link in links if not resolves(page, link)]
    assert links and not broken, "these links lead nowhere:\n" + "\n".join(broken)


@test("README.md", "docs/tutorial.md")
def shown_files_are_the_examples(store: Store, name: str) -> None:
    """A block that follows a link and a colon is that whole file. Every script must be shown so."""
    page = ROOT / name
    text = page.read_text("utf-8")
    assert not FENCED_CODE.search(text), "indent the page's code, or it is not checked"
    shown = 0
    for block in INDENTED_CODE.finditer(text):
        lines = dedent(block[0]).splitlines()
        if link := re.search(LINK + r":\n\n\Z", text[: block.start()]):
            expect_equal(lines, (page.parent / link[1]).read_text("utf-8").splitlines(), link[1])
            shown += 1
        else:
            is_script = re.search(r"\b(EXTRACT|SELECT|OUTPUT|class)\b", block[0])
            assert not is_script, f"no link says which example this is: {lines[0]}"
    assert shown > 0, "the page shows no example"
