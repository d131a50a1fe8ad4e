"""PubMed's XML, as efetch and the baseline files give it: https://dtd.nlm.nih.gov/ncbi/pubmed/"""

from collections.abc import Iterator

from kg.clean.identifiers import clean_doi
from kg.clean.text import distinct, excerpt, without_translation_mark
from kg.errors import UnreadableError
from kg.model import Genre, Kind, Problem, Reference, Signature, Trust
from kg.readers.bibliometrics import affiliation, reference
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item, Source
from kg.readers.xml.paths import Node, stream

ROOT = r"(?:Pubmed(?:Book)?Article(?:Set)?|eFetchResult)\b"
ARTICLE_FIELDS = {
    "title": "ArticleTitle", "venue": "Journal/Title Journal/ISOAbbreviation",
    "volume": "Journal/JournalIssue/Volume", "issue": "Journal/JournalIssue/Issue",
}  # fmt: skip
BOOK_FIELDS = {
    "publisher": "Book/Publisher/PublisherName", "address": "Book/Publisher/PublisherLocation",
    "volume": "Book/Volume", "edition": "Book/Edition", "series": "Book/CollectionTitle",
}  # fmt: skip
EXTRAS = {
    "Affiliations": ".//Author//Affiliation", "Funding": ".//Grant/Agency",
    "Grants": ".//Grant/GrantID", "Publication Types": ".//PublicationType",
    "PMCID": "*/ArticleIdList/ArticleId[@IdType='pmc']",
}  # fmt: skip


def read(source: Source) -> Iterator[Item]:
    for node in stream(source, "PubmedArticle", "PubmedBookArticle", "ERROR"):
        if isinstance(node, Problem):
            yield node
        elif node.tag == "ERROR":
            raise UnreadableError(f"it is PubMed's error {excerpt(node.text, 200)}; ask again")
        else:
            yield finish(_draft(node))


def _draft(record: Node) -> Draft:
    draft = Draft(record.line, record.first("*/PMID"), Trust.REGISTRY)
    draft.add_id("pmid", draft.key)
    # References have an ArticleIdList too, but deeper than this path reaches.
    draft.doi = record.first(
        "*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi'][@ValidYN='Y']"
    )
    for article in record.nodes("MedlineCitation/Article"):
        _read_article(article, draft)
    for document in record.nodes("BookDocument"):
        _read_book(document, draft)
    if "Preprint" in record.every(".//PublicationType"):
        draft.genre = Genre.PREPRINT
    draft.heed_retraction(*record.every(".//PublicationType"))
    if draft.kind is Kind.ARTICLE:
        draft.venue_aliases = record.every(".//ISOAbbreviation", ".//MedlineTA")
    draft.serial_numbers = " ".join(record.every(".//ISSN", ".//ISSNLinking", ".//Isbn"))
    draft.keywords = record.every(".//Keyword", ".//MeshHeading/DescriptorName")
    draft.index_terms = record.every(".//MeshHeading/DescriptorName")
    for cited in record.nodes(".//Reference"):
        draft.reference_list += _reference(cited, draft)
    draft.extra = record.extras(EXTRAS)
    return draft


def _reference(cited: Node, draft: Draft) -> list[Reference]:
    """Gives the reference in a <Reference> element, or none if it has neither text nor a PMID."""
    doi, pmid = (cited.first(f"ArticleIdList/ArticleId[@IdType='{n}']") for n in ("doi", "pubmed"))
    draft.cite_doi(doi := clean_doi(doi))
    keys = distinct([doi and f"doi:{doi}", f"pmid:{pmid}" if pmid.isdecimal() else ""])
    text = draft.text(cited.first("Citation")) or "".join(k for k in keys if k.startswith("pmid:"))
    if not text:
        return []
    return [Reference(text, keys) if keys else reference(draft, text)]


def _read_article(article: Node, draft: Draft) -> None:
    draft.kind = Kind.ARTICLE
    draft.set_fields(ARTICLE_FIELDS, article.first)
    _read_content(article, draft)
    _read_people(article.nodes("AuthorList"), draft)
    _read_date(article.nodes("Journal/JournalIssue/PubDate"), draft)


def _read_book(document: Node, draft: Draft) -> None:
    chapter, book = document.first("ArticleTitle"), document.first("Book/BookTitle")
    draft.kind = Kind.INCOLLECTION if chapter else Kind.BOOK
    draft.title, draft.venue = (chapter, book) if chapter else (book, "")
    draft.set_fields(BOOK_FIELDS, document.first)
    _read_content(document, draft)
    _read_people(document.nodes("AuthorList", "Book/AuthorList"), draft)
    _read_date(document.nodes("Book/PubDate"), draft)


def _read_content(work: Node, draft: Draft) -> None:
    """Reads the fields that articles and books have in common."""
    original = work.first("VernacularTitle")
    draft.title = without_translation_mark(draft.title) or original
    draft.other_titles = [(original, "")]
    start = work.first("Pagination/MedlinePgn", "Pagination/StartPage")
    start = start or work.first("ELocationID[@EIdType='pii']")
    draft.set_pages(start, work.first("Pagination/EndPage"))
    draft["language"] = work.first("Language")
    draft["abstract"] = " ".join(map(_section, work.nodes("Abstract/AbstractText")))


def _section(section: Node) -> str:
    """Gives a section of an abstract, after its label, such as "METHODS", if it has one."""
    label = section.attribute("Label")
    return f"{label}: {section.text}" if label not in ("", "UNLABELLED") else section.text


def _read_date(dates: list[Node], draft: Draft) -> None:
    for date in dates:
        draft.date, draft.month = date.first("Year", "MedlineDate"), date.first("Month")


def _read_people(lists: list[Node], draft: Draft) -> None:
    """Reads the first list of authors and the first of editors: a chapter's before its book's."""
    for names in lists:
        people = draft.editors if names.attribute("Type") == "editors" else draft.authors
        if not people:
            people += [
                signature for name in names.nodes("Author") for signature in _person(name, draft)
            ]
            if people is draft.authors and names.attribute("CompleteYN") == "N":
                draft.truncated = True


def _person(author: Node, draft: Draft) -> list[Signature]:
    if author.attribute("ValidYN") == "N":  # A misspelling that an erratum corrected.
        return []
    if group := author.first("CollectiveName"):
        return draft.group(group)
    signed = draft.person_in_parts(
        author.first("ForeName", "FirstName", "Initials"),
        author.first("LastName"),
        author.first("Suffix"),
        author.first("Identifier[@Source='ORCID']"),
    )
    texts = author.every(".//Affiliation")
    draft.affiliations += [affiliation(draft.text(text), signed) for text in texts]
    return signed
