"""Institutions, countries and references in a Scopus and a Web of Science export of one search."""

import gzip
import re
from collections import Counter

from benchmarks.measuring import report
from benchmarks.scoring import build
from kg.clean.institution_names import institution_key
from kg.clean.references import reference_keys
from kg.model import Institution
from kg.resolve.citations import cited_as

DOI = re.compile(r",? ?(?:DOI|https?://\S*doi).*")
RAW_COUNTRIES = {
    "CN": "China", "US": "United States|USA", "GB": "United Kingdom|England|Scotland|Wales", "IN": "India",
    "IR": "Iran", "ES": "Spain", "IT": "Italy", "BR": "Brazil", "PL": "Poland", "FR": "France", "DE": "Germany",
    "TR": "Turkey", "PT": "Portugal", "NL": "Netherlands", "CA": "Canada", "AU": "Australia", "TW": "Taiwan",
    "PK": "Pakistan", "LT": "Lithuania", "GR": "Greece", "CH": "Switzerland",
}  # fmt: skip


def run(bench):
    paths = [bench.corpus / "bibliometrics" / f"{name}.bib.gz" for name in ("scopus", "wos")]
    built = build(bench, *paths)
    works = [each.work for each in built.publications if each.work.affiliations]
    share = sum(any(a.country for a in work.affiliations) for work in works) / len(works)
    report("papers with an address that have a country", f"{share:.1%} of {len(works)}")
    ours = Counter(c for work in works for c in {a.country for a in work.affiliations} - {""})
    raw = raw_countries(paths)
    report(
        "top countries, ours and by a search of the text",
        [(c, n, raw[c]) for c, n in ours.most_common(10)],
    )
    counts = Counter(path for each in built.publications for path in set(each.institutions))
    top = [(built.entities[p], n) for p, n in counts.most_common(11) if p][:10]
    report("top institutions", [(e.names[0], n) for e, n in top if isinstance(e, Institution)])
    spellings(built)
    references(built)


def raw_countries(paths):
    by_paper = {}
    for path in paths:
        for entry in gzip.decompress(path.read_bytes()).decode().split("\n@")[1:]:
            title = re.search(r"(?is)\ntitle ?= ?\{(.*?)\},\r?\n", entry)
            address = re.search(r"(?is)\naffiliation ?= ?\{(.*?)\},\r?\n", entry)
            if title and address:
                found = (
                    c
                    for c, names in RAW_COUNTRIES.items()
                    if re.search(rf"\b(?:{names})(?:[.;]|$)", address[1])
                )
                by_paper[re.sub(r"\W", "", title[1]).lower()] = list(found)
    return Counter(code for codes in by_paper.values() for code in codes)


def spellings(built):
    """Judged where both databases give a paper exactly one institution in some country."""
    works, met = {record.id: record.work for record in built.records}, Counter()
    for publication in (each for each in built.publications if len(each.records) == 2):
        own = [works[id].affiliations for id in publication.records]
        for country in {each.country for each in own[0]}:
            keys = [{institution_key(a.name) for a in its if a.country == country} for its in own]
            if all(len(each) == 1 for each in keys):
                met[keys[0] == keys[1]] += 1
    report("spellings that meet", f"{met[True]} of {met.total()}")


def references(built):
    owners = {}
    for publication in built.publications:
        for key in cited_as(publication.work):
            owners.setdefault(key, set()).add(publication.path)
    inside = right = found = 0
    for reference in (each for record in built.records for each in record.work.reference_list):
        if reference.keys[:1] and reference.keys[0].startswith("doi:"):
            truth, hidden = (
                owners.get(reference.keys[0]),
                reference_keys(DOI.sub("", reference.text)),
            )
            ours = next((owners[key] for key in hidden if len(owners.get(key, ())) == 1), None)
            inside, found, right = (
                inside + bool(truth),
                found + bool(ours),
                right + bool(ours and ours == truth),
            )
    report("references found with the DOI hidden", f"{right} of {inside}, {found - right} false")
