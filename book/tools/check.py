"""Checks the built book and the README: every link leads somewhere, and every command runs as shown."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from project import BOOK, DO10, ENVIRONMENT, ROOT, copy_examples, do10

FENCE = re.compile(r"^( *)```(\w*)(.*)\n((?s:.*?))^\1```$", re.MULTILINE)
LINK = re.compile(r"\]\(([^)\s]+)\)")
FAILING = re.compile(r"^(.*?) +#.*\bstatus (\d)\b.*$", re.MULTILINE)
SHELLS = ("sh", "bash", "shell")
# Printed ahead of each command whose output the page shows, and after it.
DIVIDER = "\x1e"


def main() -> None:
    pages = sorted((BOOK / "src").rglob("*.md"))
    readme = ROOT / "README.md"
    faults = [*unlisted_pages(pages), *unlisted_passes(), *broken_links(BOOK / "site"), *missing_files(readme)]
    for page in [readme, *pages]:
        faults += (f"{page.relative_to(ROOT)}: {fault}" for fault in failed_commands(page.read_text("utf-8")))
    if faults:
        sys.exit("\n\n".join(faults))
    print(f"The links and commands of the README and {len(pages) - 1} pages are in order.")


def unlisted_pages(pages: list[Path]) -> Iterator[str]:
    summary = BOOK / "src/SUMMARY.md"
    listed = {summary, *(summary.parent / link for link in LINK.findall(summary.read_text("utf-8")))}
    return (f"{page.relative_to(ROOT)} is not in SUMMARY.md" for page in pages if page not in listed)


def unlisted_passes() -> Iterator[str]:
    page = "".join((BOOK / "src/reference" / name).read_text("utf-8") for name in ("passes.md", "nests.md"))
    names = re.findall(r"^\w+|\w+:[a-z-]+", do10(["passes"]).partition("\n\n")[0], re.MULTILINE)
    return (f"the reference has no row for {name}" for name in names if not re.search(rf"\n\| `{name}[`\[]", page))


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.links: set[str] = set()
        self.ids = {""}
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.links.update(value for name, value in attrs if value and name in ("href", "src"))
        self.ids.update(value for name, value in attrs if value and name == "id")


def broken_links(site: Path) -> Iterator[str]:
    site = site.resolve()
    # These two only repeat the others' links, and the second is served from anywhere.
    pages = {path: Page(path) for path in sorted(site.rglob("*.html")) if path.name not in ("print.html", "404.html")}
    for path, page in pages.items():
        for url in (url for url in map(urlsplit, sorted(page.links)) if not url.scheme):
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            # A fragment such as `example=gcd.f90` is for the playground to read.
            has_heading = target not in pages or "=" in url.fragment or unquote(url.fragment) in pages[target].ids
            if not (target.exists() and target.is_relative_to(site) and has_heading):
                yield f"{path.relative_to(site)}: the link to {url.geturl()} leads nowhere"


def missing_files(page: Path) -> Iterator[str]:
    urls = map(urlsplit, LINK.findall(page.read_text("utf-8")))
    missing = (url.path for url in urls if not url.scheme and not (page.parent / url.path).exists())
    return (f"{page.name}: there is no {path}" for path in missing)


def failed_commands(text: str) -> Iterator[str]:
    """Runs a page's commands in one shell, in order, in a new folder that holds the examples."""
    script, transcripts = commands(text)
    if not script:
        return
    with tempfile.TemporaryDirectory() as tools, tempfile.TemporaryDirectory() as folder:
        Path(tools, "do10").symlink_to(DO10)
        copy_examples(Path(folder))
        run = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", "trap 'echo \"Failed: $BASH_COMMAND\"' ERR\n" + "\n".join(script)],
            cwd=folder,
            env={**ENVIRONMENT, "PATH": tools + os.pathsep + os.environ["PATH"]},
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=300,
            check=False,
        )
    if run.returncode != 0:
        yield "\n".join(run.stdout.split("\n")[-12:])
        return
    for (command, shown), printed in zip(transcripts, run.stdout.split(DIVIDER)[1::2], strict=True):
        if not is_excerpt(shown, printed):
            yield f"`{command}` does not print what the page shows, but:\n{printed}"


def commands(text: str) -> tuple[list[str], list[tuple[str, str]]]:
    """The script, and each `$ command` in it with the output that is shown."""
    script, transcripts = [], []
    for _, language, marks, body in FENCE.findall(text):
        if "untested" in marks:
            continue
        if body.startswith("$ "):
            for entry in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                command, _, shown = entry.partition("\n")
                script += [f"printf {DIVIDER}", f"{{ {command}\n}} || [ $? = 1 ]", f"printf {DIVIDER}"]
                transcripts.append((command, shown))
        elif language in SHELLS:
            script.append(FAILING.sub(r"if \1; then false; else [ $? = \2 ]; fi", body))
    return script, transcripts


def is_excerpt(shown: str, printed: str) -> bool:
    """Whether the paragraphs shown are printed, in order, however they are wrapped. `…` stands for anything."""
    pieces = (re.escape(" ".join(piece.split())) for piece in re.split(r"\n\s*\n|…", shown))
    return re.search(".*".join(pieces), " ".join(printed.split())) is not None


if __name__ == "__main__":
    main()
