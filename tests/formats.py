"""Invented works, and the files of each common format that list them."""

import csv
import io
import json
import random
from typing import NamedTuple

from tests.helpers import entry

SYLLABLES = [c + v + e for c in "bdfgklmnprstvz" for v in "aeiou" for e in "lnrs"]


class Paper(NamedTuple):
    number: int  # Its volume, by which a test knows it in the graph.
    title: str
    authors: tuple[str, ...]  # "Family, Given".
    year: int
    journal: str
    doi: str


def word(chance):
    return "".join(chance.sample(SYLLABLES, 3)).capitalize()


def paper(number):
    chance = random.Random(number)
    people = (random.Random(f"person {n}") for n in chance.sample(range(25), 2))
    return Paper(
        number,
        " ".join(word(chance) for _ in range(4)),
        tuple(f"{word(each)}, {word(each)}" for each in people),
        1990 + number % 30,
        f"Journal of {word(random.Random(f'venue {number % 4}'))}",
        f"10.5555/{number}" if number % 3 == 0 else "",
    )


def bibtex(papers):
    return "".join(
        entry(f"k{at}", title=p.title, author=" and ".join(p.authors), year=p.year, journal=p.journal, volume=p.number, doi=p.doi)
        for at, p in enumerate(papers)
    )  # fmt: skip


def tagged(papers, template, author):
    return "".join(
        template.format(p=p, at=at, authors="".join(map(author.format, p.authors)))
        for at, p in enumerate(papers)
    )


def ris(papers):
    template = "TY  - JOUR\nID  - {at}\nTI  - {p.title}\n{authors}PY  - {p.year}\nJO  - {p.journal}\nVL  - {p.number}\nDO  - {p.doi}\nER  - \n\n"
    return tagged(papers, template, "AU  - {}\n")


def wos(papers):
    template = "PT J\n{authors}TI {p.title}\nSO {p.journal}\nPY {p.year}\nVL {p.number}\nER\n\n"
    return f"FN Clarivate Analytics Web of Science\nVR 1.0\n{tagged(papers, template, 'AU {}' + chr(10))}EF"


def medline(papers):
    template = "PMID- 1{p.number:07}\nTI  - {p.title}\n{authors}DP  - {p.year}\nJT  - {p.journal}\nVI  - {p.number}\n\n"
    return tagged(papers, template, "FAU - {}\n")


def endnote(papers):
    template = (
        "%0 Journal Article\n%T {p.title}\n{authors}%D {p.year}\n%J {p.journal}\n%V {p.number}\n\n"
    )
    return tagged(papers, template, "%A {}\n")


def dblp_xml(papers):
    template = '<article key="journals/t/P{p.number}">\n{authors}<title>{p.title}</title>\n<year>{p.year}</year><volume>{p.number}</volume>\n</article>\n'
    return f"<dblp>\n{tagged(papers, template, '<author>{}</author>')}</dblp>\n"


def pubmed_xml(papers):
    template = "<PubmedArticle><MedlineCitation><PMID>1{p.number:07}</PMID><Article>\n<ArticleTitle>{p.title}</ArticleTitle></Article></MedlineCitation></PubmedArticle>\n"
    return f"<PubmedArticleSet>\n{tagged(papers, template, '')}</PubmedArticleSet>\n"


def turtle(papers):
    template = '<urn:p{p.number}> a bibo:AcademicArticle ;\n  dc:title "{p.title}" ;\n  bibo:volume "{p.number}" .\n'
    prefixes = "@prefix bibo: <http://purl.org/ontology/bibo/> .\n@prefix dc: <http://purl.org/dc/terms/> .\n"
    return prefixes + tagged(papers, template, "")


def table(papers):
    rows = ([at, p.title, "; ".join(p.authors), p.year, p.journal, p.doi, p.number] for at, p in enumerate(papers))  # fmt: skip
    writer = csv.writer(out := io.StringIO(), lineterminator="\n")
    writer.writerows([["id", "title", "authors", "year", "journal", "doi", "volume"], *rows])
    return out.getvalue()


def csl(papers):
    items = [
        {
            "id": at,
            "type": "article-journal",
            "title": p.title,
            "author": [
                dict(zip(("family", "given"), each.split(", "), strict=True)) for each in p.authors
            ],
            "issued": {"date-parts": [[p.year]]},
            "container-title": p.journal,
            "volume": str(p.number),
            "DOI": p.doi,
        }
        for at, p in enumerate(papers)
    ]
    return json.dumps(items, indent=1)


WRITERS = (bibtex, ris, wos, medline, endnote, dblp_xml, pubmed_xml, turtle, table, csl)


def listing(numbers, writer=bibtex):
    return writer([paper(number) for number in numbers])
