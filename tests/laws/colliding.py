"""Generates files whose names, titles, venues and identifiers differ in little but their spelling."""

import csv
import io
import json
import random
import unicodedata
from xml.sax.saxutils import escape, quoteattr

NAMES = [
    "Harbour Board of the Northern Coast", "Xiao Ming Li", "Xiaoming Li", "X. M. Li", "Li", "Åsa Öst",
    "Jörg Müller", "Joerg Mueller", "Ada Lund Jr.", "Ada van der Lund", "Ada Vanderlund", "王 明",
    "O'Tool Study Group", "A B", "Lund", "???", "Ada Lund 0001",
]  # fmt: skip
TITLES = [
    "Tides",
    "C++ at Sea",
    "C at Sea",
    "Études on Rope",
    "潮汐",
    "???",
    "Tides II",
    "Tides 2",
    "",
]
VENUES = [
    "Tides", "Journal of Tides", "J. Tides", "Proc. TIDES 2020", "TIDES '20", "Études Marines", "潮汐",
    "1st Workshop on Tides", "Tides A", "The Tides", "Transactions", "2020", "&",
]  # fmt: skip
PLACES = [
    "Univ Norvik",
    "Norvik University",
    "University of Norvik",
    "Université Norvik",
    "海大学",
    "The",
]
DOIS = ["10.5555/a.b", "10.5555/a_b", "10.5555/A.B", "10.5555/a//b", "10.5555/a~2Eb", "10.5555/a/"]
# Some of these lead into the paths that bibkg makes of other identifiers.
KEYS = [
    "conf/tides/2020", "conf/tides/Lund20", "conf/tides/lund20", "journals/tides/Lund20", "conf/tides/a.b",
    "conf/tides/a~2Eb", "doi/10_5555/a_b", "volume/conf/tides/x", "conf/tides/x", "issn/0378-5955/x",
]  # fmt: skip
ORCIDS = ["0000-0002-1825-0097", "0000-0001-5109-3700"]
PIDS = ["1/2", "1/2-1", "l/A.Lund", "l/A~2ELund", f"orcid/{ORCIDS[0]}"]
ISSNS = ["0378-5955", "2049-3630"]
SPELLINGS = [
    str, str, str, str.upper, str.lower, "{}.".format, "{{{}}}".format, "({})".format,
    lambda text: text.replace(" ", "-"), lambda text: text.replace(" ", ""),
    lambda text: text.replace(" ", ", ", 1), lambda text: unicodedata.normalize("NFD", text),
    lambda text: unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode(),
]  # fmt: skip


class Colliding:
    """Each seed uses only a few of the words, so that its records meet often."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.names, self.titles, self.venues = (
            chance.sample(words, 4) for words in (NAMES, TITLES, VENUES)
        )

    def spelled(self, words):
        return self.chance.choice(SPELLINGS)(self.chance.choice(words))

    def perhaps(self, values, share=0.3):
        return self.chance.choice(values) if self.chance.random() < share else ""

    def people(self):
        return [self.spelled(self.names) for _ in range(self.chance.randint(0, 3))]

    def year(self):
        return self.chance.choice([2020, 2020, 2021, ""])

    def bibtex(self):
        kind = self.chance.choice(
            ["article", "inproceedings", "proceedings", "book", "incollection"]
        )
        fields = {
            "title": self.spelled(self.titles),
            "author": " and ".join(self.people()),
            "editor": self.perhaps([" and ".join(self.people())]),
            "journal" if kind == "article" else "booktitle": self.spelled(self.venues),
            "year": self.year(),
            "volume": self.perhaps(["1", "2"]),
            "pages": self.perhaps(["1--9", "10--19"]),
            "doi": self.perhaps(DOIS),
            "issn": self.perhaps(ISSNS, 0.1),
        }
        key = self.perhaps([f"DBLP:{key}" for key in KEYS]) or self.chance.choice("aAb")
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{kind}{{{key},\n{lines}}}\n"

    def openalex(self):
        def authorship(name):
            place = {
                "display_name": self.spelled(PLACES),
                "country_code": self.perhaps(["NO", "US"], 0.7),
                "ror": self.perhaps(["https://ror.org/03yrm5c26", "https://ror.org/05f950310"]),
            }
            author = {"display_name": name, "orcid": self.perhaps(ORCIDS, 0.2)}
            return {"author": author, "institutions": [place]}

        venue = {"display_name": self.spelled(self.venues), "issn": [self.perhaps(ISSNS)]}
        work = {
            "id": f"https://openalex.org/W{self.chance.randrange(1, 99)}",
            "display_name": self.spelled(self.titles),
            "publication_year": self.year() or None,
            "doi": self.perhaps(DOIS),
            "type": "article",
            "authorships": [authorship(name) for name in self.people()],
            "primary_location": {"source": venue},
        }
        return json.dumps(work) + "\n"

    def dblp(self):
        kind = self.chance.choice(["article", "inproceedings", "proceedings"])
        venue = "journal" if kind == "article" else "booktitle"
        authors = "".join(
            f"<author pid={quoteattr(self.perhaps(PIDS, 0.5))}>{escape(name)}</author>"
            for name in self.people()
        )
        return (
            f"<{kind} key={quoteattr(self.chance.choice(KEYS))}>{authors}"
            f"<title>{escape(self.spelled(self.titles))}</title><year>{self.year()}</year>"
            f"<{venue}>{escape(self.spelled(self.venues))}</{venue}>"
            f"<crossref>{self.perhaps(KEYS)}</crossref></{kind}>\n"
        )

    def scopus(self):
        places = f"{self.spelled(PLACES)}, {self.perhaps(['Norway', 'United States'], 0.7)}"
        values = "; ".join(self.people()), self.spelled(self.titles), self.year()
        csv.writer(row := io.StringIO()).writerow([*values, self.spelled(self.venues), places])
        return row.getvalue()

    def files(self, count=12):
        def records(make):
            return "".join(make() for _ in range(count))

        return {
            "a.bib": records(self.bibtex),
            "b.bib": records(self.bibtex),
            "c.jsonl": records(self.openalex),
            "d.xml": f"<dblp>\n{records(self.dblp)}</dblp>\n",
            "e.csv": f"Authors,Title,Year,Source title,Affiliations\n{records(self.scopus)}",
        }
