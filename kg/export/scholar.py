"""The `<meta>` tags by which Google Scholar and reference managers read a paper's page."""

from kg.export.citation import inverted
from kg.model import Kind, Work

VENUE_TAGS = {
    Kind.ARTICLE: "journal_title",
    Kind.INPROCEEDINGS: "conference_title",
    Kind.INCOLLECTION: "inbook_title",
    Kind.PHD_THESIS: "dissertation_institution",
    Kind.MASTERS_THESIS: "dissertation_institution",
    Kind.REPORT: "technical_report_institution",
}


def citation_tags(work: Work) -> list[tuple[str, object]]:
    """Gives the names and values of the meta tags that Google Scholar and Zotero read.

    https://scholar.google.com/intl/en/scholar/inclusion.html#indexing
    """
    first, _, last = work.pages.partition("-")
    tags: list[tuple[str, object]] = [
        ("title", work.title),
        *(("author", inverted(author.name)) for author in work.authors),
        *(("editor", inverted(editor.name)) for editor in work.editors),
        ("publication_date", work.year),
        (VENUE_TAGS.get(work.kind, ""), work.venue or work.school or work.publisher),
        ("volume", work.volume),
        ("issue", work.issue),
        ("firstpage", first),
        ("lastpage", last),
        ("publisher", work.publisher),
        *(("doi", doi) for doi in work.dois[:1]),
        *(("issn", issn) for issn in work.issns),
        *(("isbn", isbn) for isbn in work.isbns),
        ("keywords", "; ".join(work.keywords)),
        ("abstract", work.abstract),
    ]
    return [(f"citation_{name}", value) for name, value in tags if name and value]
