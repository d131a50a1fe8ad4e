"""Institutions, countries, references, topics and funders."""

from kg.clean.keywords import folded_keyword
from kg.clean.names import name_block
from kg.lift.quads import Quads, integer, link, text
from kg.model import Country, Institution, Publication


def publication(publication: Publication, node: str, out: Quads) -> None:
    work = publication.work
    out.add(node, "kg:citationCount", integer(work.citation_count))
    out.add(node, "kg:openAccess", text(work.open_access))
    if terms := work.terms:
        keywords = work.author_keywords
        out.add_all(node, "kg:keyword", (text(folded_keyword(term)) for term in terms))
        out.add_all(node, "kg:authorKeyword", map(text, keywords))
        out.add_all(
            node, "kg:foldedAuthorKeyword", (text(folded_keyword(keyword)) for keyword in keywords)
        )
        out.add_all(node, "kg:indexTerm", map(text, work.index_terms))
        out.add_all(node, "kg:topic", map(text, work.topics))
    if work.funders:
        out.add_all(node, "kg:funder", map(text, work.funders))
    if work.affiliations:
        _affiliations(publication, node, out)
    for ordinal, (reference, path) in enumerate(
        zip(work.reference_list, publication.referenced, strict=True), 1
    ):
        part = f"{node[:-1]}#reference-{ordinal}>"
        out.add(node, "kg:reference", part)
        out.add(part, "kg:ordinal", integer(ordinal))
        out.add(part, "kg:text", text(reference.text))
        out.add(part, "kg:citedWork", out.node(path) or text(reference.key))
        out.add(part, "kg:alsoCitedAs", "" if path else text(reference.other_key))


def _affiliations(publication: Publication, node: str, out: Quads) -> None:
    """Adds the affiliations and institutions of a publication, and of each author's signature."""
    work = publication.work
    out.add_all(
        node, "kg:affiliation", (text(affiliation.text) for affiliation in work.affiliations)
    )
    out.add_all(
        node, "kg:authorCountry", (text(affiliation.country) for affiliation in work.affiliations)
    )
    out.add_all(node, "kg:institution", map(out.node, publication.institutions))
    by_signer = work.affiliations_by_signer()
    for ordinal, signature in enumerate(work.authors, 1):
        part, positions = (
            f"{node[:-1]}#author-{ordinal}>",
            by_signer.get(name_block(signature.name), ()),
        )
        out.add_all(part, "kg:affiliation", (text(work.affiliations[at].text) for at in positions))
        out.add_all(
            part, "kg:institution", (out.node(publication.institutions[at]) for at in positions)
        )


def institution(institution: Institution, node: str, out: Quads) -> None:
    out.types(node, "kg:Institution")
    out.add(node, "rdfs:label", text(institution.names[0]))
    out.add(node, "kg:country", text(institution.country))
    out.add(node, "owl:sameAs", link(institution.ror and f"https://ror.org/{institution.ror}"))


def country(country: Country, node: str, out: Quads) -> None:
    out.types(node, "kg:Country")
    out.add(node, "rdfs:label", text(country.name))
    out.add(node, "kg:code", text(country.code))
