"""A MkDocs hook that lays the site out as the repository is, so that the same links work in both.

The README is the home page. A file or folder outside docs/ that a page links to gets a page too.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
LINK = re.compile(r"\]\(([^)#\s]+)")


class Listing(File):
    """A page that shows a text file or a folder, and that is linked to by that path."""

    def is_documentation_page(self) -> bool:
        return True


def on_files(files: Files, config: MkDocsConfig) -> Files:
    site = Files(file for file in files if file.src_dir != config.docs_dir)  # the theme's
    paths = [ROOT / "README.md", ROOT / "CHANGELOG.md"]
    paths += [
        DOCS / file.src_uri
        for file in files
        if file.src_dir == config.docs_dir and file.inclusion.is_included()
    ]
    for path in paths:  # the list grows as links are found
        site.append(file := _file(path, config))
        if file.is_documentation_page():
            paths += sorted(_linked(path, file.content_string) - set(paths))
    return site


def _file(path: Path, config: MkDocsConfig) -> File:
    uri = path.relative_to(ROOT).as_posix()
    if path.is_dir():
        names = sorted(each.name for each in path.glob("[!._]*"))
        body = "\n".join(f"- [{name}]({path.name}/{name})" for name in names)
    elif path.suffix == ".md" or path.is_relative_to(DOCS):
        return File(uri, str(ROOT), config.site_dir, config.use_directory_urls)
    else:
        body = f"````{path.suffix[1:]}\n{path.read_text('utf-8')}\n````"
    page = f"# {uri}\n\n{body}"
    listing = Listing.generated(config, uri, content=page, inclusion=InclusionLevel.NOT_IN_NAV)
    listing.dest_uri = f"{uri}/index.html"  # with the suffix, since two files may share a stem
    return listing


def _linked(page: Path, text: str) -> set[Path]:
    """What a page links to in the repository. MkDocs reports the links that lead nowhere."""
    targets = {(page.parent / link).resolve() for link in LINK.findall(text)}
    return {target for target in targets if ROOT in target.parents and target.exists()}
