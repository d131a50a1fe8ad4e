"""BIBO and FaBiO, two ontologies that differ in their classes and share most properties."""

from collections.abc import Iterator

from pyoxigraph import NamedNode

from kg.clean.text import first_text
from kg.model import Kind
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.rdf.agents import has_authors
from kg.readers.rdf.description import CITES, DATES, TITLES, containers_of, describe
from kg.readers.rdf.triples import Term, Triples
from kg.readers.source import Item

# The classes of each kind. Where a resource has several, the first kind here wins.
CLASSES = {
    "preprint": "fabio:Preprint",
    "inproceedings": "fabio:ConferencePaper fabio:ProceedingsPaper fabio:WorkshopPaper "
    "fabio:PosterPaper fabio:DemoPaper swrc:InProceedings",
    "incollection": "bibo:Chapter bibo:BookSection fabio:BookChapter swrc:InCollection",
    "inreference": "fabio:ReferenceEntry",
    "mastersthesis": "fabio:MastersThesis fabio:BachelorsThesis",
    "thesis": "bibo:Thesis fabio:Thesis fabio:DoctoralThesis",
    "report": "bibo:Report fabio:Report fabio:ReportDocument fabio:TechnicalReport "
    "fabio:WorkingPaper",
    "proceedings": "bibo:Proceedings fabio:AcademicProceedings fabio:ConferenceProceedings",
    "book": "bibo:Book bibo:EditedBook fabio:Book fabio:ReferenceBook",
    "article": "bibo:AcademicArticle bibo:Article fabio:JournalArticle fabio:Article "
    "fabio:ReviewArticle fabio:MagazineArticle fabio:NewspaperArticle fabio:JournalEditorial "
    "fabio:Editorial fabio:Letter swrc:Article",
    "dataset": "fabio:Dataset fabio:DataFile",
    "software": "fabio:ComputerProgram",
    "patent": "bibo:Patent fabio:Patent",
    "standard": "bibo:Standard",
    "webpage": "bibo:Webpage fabio:WebPage",
    "blog": "fabio:BlogPost",
    "manuscript": "bibo:Manuscript fabio:Manuscript",
    "misc": "bibo:Manual bibo:Slideshow fabio:Presentation",
}
LABELS = {name: label for label, names in CLASSES.items() for name in names.split()}
# These say too little: such a resource is a publication only if it has authors.
GENERAL_CLASSES = {"bibo:Document", "fabio:Expression", "fabio:ResearchPaper"}
NEVER_PUBLICATIONS = {
    "bibo:Journal", "bibo:Issue", "bibo:Periodical", "bibo:Series", "fabio:Journal",
    "fabio:JournalIssue", "fabio:JournalVolume", "fabio:BookSeries",
}  # fmt: skip


def read(graph: Triples) -> Iterator[Item]:
    """Yields a record for each document, except those only mentioned as cited or containing."""
    works = [subject for subject in graph.subjects if _is_document(graph, subject)]
    containers = {work: containers_of(graph, work) for work in works}
    forms = {work: _other_forms(graph, work) for work in works}
    wholes = {whole for chain in containers.values() for whole in chain}
    merged = {form for alike in forms.values() for form in alike}
    cited = {target for work in works for link in CITES for target in graph.peek(work, link)}
    mentioned = wholes | cited
    for work in works:
        work_nodes = [work, *forms[work]]
        if work not in merged and (work not in mentioned or _stands_alone(graph, work_nodes)):
            draft = Draft(None)
            _set_kind(graph, work_nodes, containers[work], draft)
            describe(graph, work_nodes, containers[work], draft)
            for entry in graph.inverse(work, "res:resource"):  # Zotero keeps the tags there.
                tags = graph.peek(entry, "ctag:tagged")
                draft.keywords += [graph.text(tag, "ctag:label") for tag in tags]
            yield finish(draft)
    graph.claimed.update(works, mentioned, merged)
    graph.claimed.update(graph.instances(NEVER_PUBLICATIONS))


def _is_document(graph: Triples, subject: Term) -> bool:
    """Tells whether a subject is a BIBO or FaBiO publication that no other vocabulary reads."""
    if subject in graph.claimed or (types := graph.types(subject)) & NEVER_PUBLICATIONS:
        return False
    if graph.peek(subject, "bibo:authorList"):  # Also beside swrc, whose own authors have no order.
        return True
    if any(name.startswith("swrc:") for name in types):  # That vocabulary has its own reader.
        return False
    return bool(types & LABELS.keys() or (types & GENERAL_CLASSES and has_authors(graph, subject)))


def _other_forms(graph: Triples, expression: Term) -> list[Term]:
    """Gives the work and the manifestations over which FRBR spreads an expression's fields."""
    return [
        *graph.peek(expression, "frbr:realizationOf"),
        *graph.inverse(expression, "frbr:realization"),
        *graph.peek(expression, "frbr:embodiment"),
        *graph.inverse(expression, "frbr:embodimentOf"),
    ]


def _stands_alone(graph: Triples, work_nodes: list[Term]) -> bool:
    """Tells whether a cited or containing work is also described in full, for its own sake."""
    if graph.inverse(work_nodes[0], "res:resource"):  # It is an item of a Zotero library.
        return True
    described = [*work_nodes, *containers_of(graph, work_nodes[0])]
    return (
        isinstance(work_nodes[0], NamedNode)
        and any(graph.peek(node, title) for node in work_nodes for title in TITLES)
        and any(has_authors(graph, node) for node in work_nodes)
        and any(graph.peek(node, date) for node in described for date in DATES)
    )


def _label(graph: Triples, nodes: list[Term]) -> str:
    """Gives the label of the kind that these nodes' classes name, such as "thesis", or ""."""
    types = {name for node in nodes for name in graph.types(node)}
    return first_text(label for name, label in LABELS.items() if name in types)


def _set_kind(graph: Triples, work_nodes: list[Term], containers: list[Term], draft: Draft) -> None:
    label = _label(graph, work_nodes)
    # BIBO has no class for a conference paper: it is an article in proceedings.
    if label in ("article", ""):
        whole = _label(graph, containers)
        if not containers and graph.peek(work_nodes[0], "bibo:presentedAt"):
            whole = "proceedings"
        label = {"proceedings": "inproceedings", "book": "incollection"}.get(whole, label)
    draft.set_kind(label)
    degree = (
        graph.text(work_nodes[0], "bibo:degree", "dcterms:type").lower() if draft.is_thesis else ""
    )
    if "master" in degree or degree.endswith(("/ms", "/ma")):
        draft.kind = Kind.MASTERS_THESIS
