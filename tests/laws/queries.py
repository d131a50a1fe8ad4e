"""Generates queries that use years, types, derived terms and one's own RDF in every position."""

from tests.helpers import entry

PAPERS = (
    entry("a", title="Graphs of Tides", author="Ada Lind and Ren Sadowy", year=2019, doi="10.5555/a")
    + entry("b", title="Ropes", author="Ada Lind and Ren Sadowy", year=2020, references="Lind, A., Graphs of Tides (2019) DOI 10.5555/a")
    + entry("c", title="Knots", author="Ada Lind and Mira Quellan", year=2020)
    + entry("d", title="Gulls", author="Tor Elm", year=2021)
    + entry("e", "proceedings", title="Harbours", author="", editor="Ren Sadowy and Mira Quellan", year=2021)
)  # fmt: skip
OWN = """@prefix dcterms: <http://purl.org/dc/terms/> . @prefix dblp: <https://dblp.org/rdf/schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
<urn:x> dcterms:issued 2020 ; <urn:since> "2019"^^xsd:gYear ; <urn:knows> <urn:y> ; a <urn:Grant> .
<urn:y> dcterms:issued "2019" ; <urn:since> 2021.5 ; dblp:coAuthorWith <urn:x> ; <https://schema.org/url> <urn:z> .
"""
# What docs/model.md says of the derived terms, as updates that write them out.
WRITTEN_OUT = [
    *(f"INSERT {{ ?a dblp:{role}Of ?p }} WHERE {{ ?p dblp:{by} ?a }}" for role, by in (("author", "authoredBy"), ("editor", "editedBy"), ("creator", "createdBy"))),
    *(f"INSERT {{ ?a dblp:co{role}With ?b }} WHERE {{ ?p dblp:{by} ?a, ?b FILTER(?a != ?b) }}" for role, by in (("Author", "authoredBy"), ("Editor", "editedBy"), ("Creator", "createdBy"))),
    "INSERT { ?p dblp:omid ?p } WHERE { ?p a dblp:Publication }",
    """INSERT { ?c a cito:Citation ; cito:hasCitingEntity ?a ; cito:hasCitedEntity ?b } WHERE {
       ?a cito:cites ?b BIND(IRI(CONCAT("urn:bibkg:citation:", MD5(CONCAT(STR(?a), " ", STR(?b))))) AS ?c) }""",
]  # fmt: skip

# Each property with the sorts of its ends, so that patterns join and have rows.
LINKS = {
    "dblp:authoredBy": ("paper", "person"), "dblp:editedBy": ("paper", "person"),
    "dblp:authorOf": ("person", "paper"), "dblp:creatorOf": ("person", "paper"),
    "dblp:coAuthorWith": ("person", "person"), "dblp:coEditorWith": ("person", "person"),
    "cito:cites": ("paper", "paper"), "dblp:omid": ("paper", "paper"),
    "cito:hasCitingEntity": ("citation", "paper"), "cito:hasCitedEntity": ("citation", "paper"),
    "dblp:yearOfPublication": ("paper", "year"), "dcterms:issued": ("paper", "year"),
    "kg:year": ("paper", "year"), "swrc:year": ("paper", "year"), "<urn:since>": ("paper", "year"),
    "<urn:knows>": ("paper", "paper"),
}  # fmt: skip
VARIABLES = {"paper": ("?p", "?q"), "person": ("?a", "?b"), "year": ("?y", "?z"), "citation": ("?c",)}  # fmt: skip
CLASSES = "dblp:Publication", "dblp:Article", "swrc:Article", "cito:Citation", "<urn:Grant>"
YEARS = "2019", "2020", '"2020"^^xsd:gYear', '"2019"', "2020.5"


class Queries:
    """Its tests compare like with like, so the standard defines each answer."""

    def __init__(self, chance, people):
        self.chance, self.pick = chance, chance.choice
        self.constants = {
            "paper": ("<rec/doi/10_5555/a>", "<urn:x>"),
            "person": (*people, "<urn:y>"),
            "year": YEARS,
            "citation": ("[]",),
        }

    def query(self):
        where = self.group(2)
        return self.pick((
            f"SELECT * {where}", f"SELECT DISTINCT * {where}", f"SELECT ?a ?y ?c {where}", f"ASK {where}",
            f"SELECT ?p (COUNT(*) AS ?n) (COUNT(DISTINCT ?b) AS ?m) {where} GROUP BY ?p",
            f"CONSTRUCT {{ ?p dblp:authorOf ?a . ?c <urn:of> ?y }} {where}",
        ))  # fmt: skip

    def group(self, depth):
        others = (self.element(depth) for _ in range(self.chance.randrange(3)))
        return f"{{ {self.triples()} {' '.join(others)} }}"

    def element(self, depth):
        year, other = self.pick(YEARS), self.pick(YEARS)
        flat = (
            self.triples(),
            f"VALUES ?y {{ {year} {other} }}",
            f"VALUES ?a {{ {self.pick(self.constants['person'])} UNDEF }}",
            f"VALUES ?link {{ {self.pick(list(LINKS))} {self.pick(list(LINKS))} }} ?s ?link ?o .",
            f"VALUES ?type {{ {self.pick(CLASSES)} {self.pick(CLASSES)} }} {self.pick(('?p', '?c'))} a ?type .",
            f"{{ ?s ?via ?o FILTER(?via = {self.pick(list(LINKS))}) }}",
            "{ ?p a dblp:Publication, ?class FILTER(?class != dblp:Publication) }",
            f"FILTER(DATATYPE(?y) = DATATYPE({year}) && ?y {self.pick(('<', '=', '!=', '>='))} {year})",
            f"FILTER(DATATYPE(?y) = DATATYPE(?z) && ?y {self.pick(('<', '=', '!='))} ?z)",
            "FILTER(isNumeric(?y) && ?y + 1 > 2020)",
            f"FILTER(sameTerm(?y, {year}) || ?a != ?b || STRLEN(STR(?z)) = 4)",
        )  # fmt: skip
        if not depth or self.chance.random() < 0.5:
            return self.pick(flat)
        inner = self.group(depth - 1)
        return self.pick((
            f"OPTIONAL {inner}", f"MINUS {inner}", f"{inner} UNION {self.group(depth - 1)}",
            f"FILTER EXISTS {{ {self.triples()} }}", f"FILTER NOT EXISTS {{ {self.triples()} }}",
            f"{{ SELECT DISTINCT ?p ?a {inner} }}", f"{{ SELECT (COUNT(?y) AS ?count) {inner} }}",
            "{ SELECT (MAX(?y) AS ?latest) { ?q dblp:yearOfPublication ?y } }",
        ))  # fmt: skip

    def triples(self):
        return " ".join(self.triple() for _ in range(self.pick((1, 1, 2))))

    def triple(self):
        if self.chance.random() < 0.1:
            name = self.pick(CLASSES)
            return f"{'?c' if name == 'cito:Citation' else '?p'} a {name} ."
        path, start, end = self.path()
        return f"{self.term(start)} {path} {self.term(end)} ."

    def path(self):
        link = self.pick(list(LINKS))
        start, end = LINKS[link]
        onward = [name for name in LINKS if LINKS[name][0] == end]
        match self.chance.randrange(12):
            case 0 if end != "year":
                return f"^{link}", end, start
            case 1 | 2 if onward:
                return f"{link}/{(step := self.pick(onward))}", start, LINKS[step][1]
            case 3 if start == end:  # From the people and papers of the merged view.
                source = "^dblp:hasSignature" if start == "paper" else "dblp:signatureCreator"
                return f"{source}/{link}{self.pick('*+?')}", "citation", end
            case 4 if link in ("dblp:authorOf", "dblp:authoredBy", "kg:year"):
                return f"{link}|{self.pick(list(LINKS))}", start, end
        return link, start, end

    def term(self, sort):
        if self.chance.random() < 0.15:
            return self.pick((*self.constants[sort], "[]"))
        return self.pick(VARIABLES[sort])
