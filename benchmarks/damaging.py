"""Citations as authors type them, made from dblp's records so that the answers are known.

Whole lists of publications are taken, so the conference and journal versions of a paper, and an
author's similar titles, stand side by side as they do in real reference lists.
"""

import csv
import gzip
import random
import re
import string
from collections import defaultdict

from benchmarks.scoring import is_set_aside
from kg import readers
from kg.model import Genre, Kind, Record

BIBTEX = ("colt", "jmlr", "sigmod")
PAPERS = 600  # From dblp's BibTeX, and as many from its person files.
COPIES = (1, 1, 1, 2, 2, 2, 3, 3, 4, 6, 9, 16)
COLUMNS = ("id", "type", "title", "authors", "year", "venue", "volume", "issue", "pages")


def write_citations(corpus, path, set_aside):
    """Writes a CSV file, and gives the groups of its ids that cite one paper."""
    chance, groups, rows = random.Random(set_aside), [], []
    for work in _papers(corpus, set_aside):
        groups.append([f"c{len(rows) + at}" for at in range(chance.choice(COPIES))])
        rows += [{"id": id, **Typist(chance).cite(work)} for id in groups[-1]]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(rows)
    return groups


def _works(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    works = (i.work for i in readers.read(readers.Part(data)).items if isinstance(i, Record))
    kinds = (Kind.ARTICLE, Kind.INPROCEEDINGS)
    return [w for w in works if w.kind in kinds and w.genre is Genre.ORDINARY and w.authors]


def _papers(corpus, set_aside):
    by_author = defaultdict(list)
    for name in BIBTEX:
        for work in _works(corpus / "dblp" / "bibtex" / f"{name}.bib.gz"):
            by_author[str(work.authors[-1].name)].append(work)
    lists = (
        its for name, its in by_author.items() if len(its) > 5 and is_set_aside(name) == set_aside
    )
    files = [p for p in sorted(corpus.glob("dblp/people/*")) if is_set_aside(p.name) == set_aside]
    papers = {}
    for source in (lists, (_works(path)[:60] for path in files)):
        enough = len(papers) + PAPERS
        while len(papers) < enough and (works := next(source, None)) is not None:
            papers |= {work.dblp: work for work in works}
    return list(papers.values())


class Typist:
    def __init__(self, chance):
        self.chance = chance

    def does(self, share):
        return self.chance.random() < share

    def cite(self, work):
        row = {
            "type": work.kind if self.does(0.5) else "",
            "title": self.title(work),
            "authors": self.authors(work),
            "year": self.year(work),
            "venue": "" if self.does(0.1) else self.venue(work),
            **self.place(work),
        }
        if self.does(0.12):  # The venue runs on in the title.
            row["title"], row["venue"] = f"{row['title'].rstrip('.,')}. {row['venue']}", ""
        elif self.does(0.1):  # The author had read the technical report.
            report = f"Technical Report {self.chance.randrange(10, 99)}-{self.chance.randrange(99)}"
            row |= {"type": "", "venue": report, "volume": "", "issue": "", "pages": ""}
        return {name: text.lower() for name, text in row.items()} if self.does(0.3) else row

    def typo(self, text):
        at, letter = self.chance.randrange(len(text)), self.chance.choice(string.ascii_lowercase)
        start, own, after, rest = text[:at], text[at], text[at + 1 : at + 2], text[at + 2 :]
        return (
            start
            + self.chance.choice((after, after + own, letter + after, own + own + after))
            + rest
        )

    def title(self, work):
        text = work.title
        if self.does(0.2):
            text = re.sub(r"(?<=.{15}): .*", "", text)
        if self.does(0.2) and len(words := text.split()) > 5:
            text = " ".join(words[: self.chance.randrange(3, len(words) - 1)])
        if self.does(0.07) and len(words := text.split()) > 4:
            del words[self.chance.randrange(len(words))]
            text = " ".join(words)
        while self.does(0.17):
            text = self.typo(text)
        if self.does(0.03):
            text += self.chance.choice((". In", ", to appear", f". {work.venue[:25]}"))
        return self.chance.choice(("{}", "{}", "{}.", '"{},"', "``{}''", "{},")).format(text)

    def authors(self, work):
        names = [each.name for each in work.authors]
        if len(names) > 2 and self.does(0.04):
            del names[self.chance.randrange(1, len(names))]
        if self.does(0.03):
            self.chance.shuffle(names)
        style = self.chance.choice(("{g} {f}", "{i} {f}", "{i} {f}", "{f}, {i}", "{f} {i}"))
        texts = [
            style.format(
                g=name.given,
                i=" ".join(
                    f"{word[0]}." for word in name.given.split()[: self.chance.choice((1, 3))]
                ),
                f=self.typo(name.family) if self.does(0.04) else name.family,
            )
            for name in names
        ]
        if len(texts) > 2 and self.does(0.1):
            return f"{texts[0]} et al."
        last = self.chance.choice((" and ", ", and ", ", & ")) + texts.pop() if texts[1:] else ""
        return ", ".join(texts) + last + self.chance.choice(("", "", ".", ","))

    def year(self, work):
        year = work.year + (self.chance.choice((-1, -1, 1)) if self.does(0.1) else 0)
        return "" if self.does(0.3) else self.chance.choice(("{}", "{}.", "({}).")).format(year)

    def venue(self, work):
        name = work.venue if self.does(0.2) else work.venue.partition(",")[0]
        if work.kind is Kind.INPROCEEDINGS:
            if self.does(0.4):
                name = work.stream.partition("/")[2].upper()
                name += self.chance.choice(
                    ("", f" {work.year}", f"'{work.year % 100:02}", f"-{work.year % 100:02}")
                )
            if not name.startswith("Proc"):
                name = self.chance.choice(("", "Proc. ", "Proceedings of ")) + name
            name = self.chance.choice(("", "In ")) + name
        elif self.does(0.15) and name.count(" ") > 1:
            name = "".join(word[0] for word in name.split() if word[0].isupper())
        if self.does(0.4):
            name = re.sub(r"\b([A-Z][a-z]{2,3}?[^aeiou\W])[a-z]{3,}", r"\1.", name)
        return (self.typo(name) if self.does(0.05) else name) + self.chance.choice(
            ("", "", ",", ".")
        )

    def place(self, work):
        pages = "" if self.does(0.4) else work.pages
        if pages and self.does(0.04):
            pages = pages.replace(pages[-1], self.chance.choice(string.digits))
        pages = pages.partition("-")[0] if self.does(0.05) else pages
        pages = pages and self.chance.choice(("{}", "pp. {}", "pages {},", "(pp. {}).")).format(
            pages
        )
        place = {
            "volume": "" if self.does(0.3) else work.volume,
            "issue": "" if self.does(0.5) else work.issue,
            "pages": "",
        }
        place[self.chance.choice(("volume", "issue")) if self.does(0.08) else "pages"] = pages
        return place
