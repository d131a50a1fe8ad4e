"""The fields that al-folio and jekyll-scholar put on a web page. Unlike others, they are public."""

import re
from typing import NamedTuple

from kg.clean.identifiers import clean_url
from kg.clean.latex import from_latex
from kg.clean.privacy import without_secrets
from kg.clean.text import clean_text, distinct
from kg.model.works import Work

LINKS = {
    "pdf": "PDF", "html": "HTML", "arxiv": "arXiv", "code": "Code", "slides": "Slides",
    "poster": "Poster", "video": "Video", "talk": "Talk", "website": "Website", "blog": "Blog",
    "supp": "Supplement",
}  # fmt: skip
ARXIV_ID = re.compile(r"\d{4}\.\d{4,5}(?:v\d+)?|[a-z.-]+/\d{7}")
# A path that stays below the folder where it starts, and has no hidden part.
RELATIVE = re.compile(r"(?:\./|/assets/)?((?:\w[^/\\:?#]*/)*\w[^/\\:?#]*\.\w{2,4})")
# A page of the same site. With a file's ending, it could as well be a path on the user's disk.
FROM_ROOT = re.compile(r"(?:/[\w-]+){1,9}(?:/|\.html)?", re.ASCII)


class Link(NamedTuple):
    label: str
    url: str = ""
    file: str = ""  # A path, for a link without a URL.


class Showcase(NamedTuple):
    abbreviation: str = ""
    links: tuple[Link, ...] = ()
    awards: tuple[str, ...] = ()
    is_selected: bool = False
    preview: Link | None = None

    @classmethod
    def of(cls, work: Work) -> "Showcase":
        fields = {
            key.removeprefix("bibtex:"): value
            for key, value in work.extra
            if key.startswith("bibtex:")
        }

        def text(name: str) -> str:
            return without_secrets(clean_text(from_latex(fields.get(name, ""))))

        named = [_link(label, fields[name]) for name, label in LINKS.items() if name in fields]
        return cls(
            text("abbr"),
            tuple(filter(None, named)),
            distinct(map(text, ("award_name", "award", "prize"))),
            text("selected").lower() in ("true", "yes", "1"),
            _link("", fields.get("preview", "")),
        )


def _link(label: str, written: str) -> Link | None:
    """Gives the link in a BibTeX field: a web address, a safe path within the site, or None."""
    text = re.sub(r"\\url|[{}]|\\(?=[_%&#~])", "", written).strip()
    if label == "arXiv" and (id := ARXIV_ID.search(text)):
        return Link(label, f"https://arxiv.org/abs/{id[0]}")
    text = re.sub(r"^(?=(?:[a-z0-9-]+\.)+(?:com|org|net|io|edu)/|www\.)", "https://", text)
    if url := clean_url(without_secrets(text.replace(" ", "%20"))):
        return Link(label, url)
    if FROM_ROOT.fullmatch(text):
        return Link(label, file=text)
    return Link(label, file=path[1]) if (path := RELATIVE.fullmatch(text[:300])) else None
