"""Invented samples of one paper in each XML schema and RDF vocabulary that is read."""

from kg.model import Problem
from tests.helpers import names, read

ENDNOTE = """<?xml version="1.0" encoding="UTF-8"?>
<xml><records>
<record><rec-number>7</rec-number><ref-type name="Journal Article">17</ref-type>
<contributors><authors><author><style face="normal">Mörlund, Jörn</style></author>
<author>Varnholt, Ilka</author></authors></contributors>
<titles><title><style face="italic">Cafés</style><style> by the Quay</style></title>
<secondary-title>Tides</secondary-title></titles>
<pages>101-9</pages><volume>3</volume><number>2</number>
<dates><year>2020</year><pub-dates><date>Mar 4</date></pub-dates></dates>
<electronic-resource-num>10.5555/A</electronic-resource-num></record>
</records></xml>
"""
PUBMED = """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>123456</PMID><Article>
<Journal><JournalIssue><Volume>3</Volume><Issue>2</Issue>
<PubDate><MedlineDate>2020 Mar-Apr</MedlineDate></PubDate></JournalIssue><Title>Tides</Title></Journal>
<ArticleTitle><i>Cafés</i> by the Quay.</ArticleTitle>
<Pagination><MedlinePgn>101-9</MedlinePgn></Pagination>
<AuthorList><Author><LastName>Mörlund</LastName><ForeName>Jörn</ForeName></Author>
<Author><LastName>Varnholt</LastName><ForeName>Ilka</ForeName></Author></AuthorList>
</Article></MedlineCitation><PubmedData>
<ArticleIdList><ArticleId IdType="doi">10.5555/A</ArticleId></ArticleIdList>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId>
</ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>
</PubmedArticleSet>
"""
DATACITE = """<resource xmlns="http://datacite.org/schema/kernel-4">
<identifier identifierType="DOI">10.5555/A</identifier>
<creators><creator><creatorName>Mörlund, Jörn</creatorName></creator>
<creator><creatorName>Ilka Varnholt</creatorName></creator></creators>
<titles><title>Cafés by the Quay</title></titles><publicationYear>2020</publicationYear>
<dates><date dateType="Issued">2020-03-04</date></dates>
<resourceType resourceTypeGeneral="JournalArticle"/>
<relatedItems><relatedItem relationType="IsPublishedIn"><titles><title>Tides</title></titles>
<volume>3</volume><issue>2</issue><firstPage>101</firstPage><lastPage>109</lastPage>
</relatedItem></relatedItems>
</resource>
"""
ARXIV = """<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">
<id>http://arxiv.org/api/a</id><title>A query</title>
<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">1</totalResults>
<entry><id>http://arxiv.org/abs/2003.00001v2</id>
<updated>2021-05-01T00:00:00Z</updated><published>2020-03-04T00:00:00Z</published>
<title>Cafés by
  the Quay</title>
<author><name>Jörn Mörlund</name></author><author><name>Ilka Varnholt</name></author>
<arxiv:doi>10.5555/A</arxiv:doi><arxiv:comment>Nine pages and
  two figures</arxiv:comment><category term="cs.DL"/></entry>
</feed>
"""
OAI_PMH = """<?xml version="1.0" encoding="UTF-8"?>
<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><request verb="ListRecords"/><ListRecords>
<record><header><identifier>oai:example.org:1</identifier></header><metadata>
<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:title>Cafés by the Quay</dc:title>
<dc:creator>Mörlund, Jörn</dc:creator><dc:creator>Varnholt, Ilka</dc:creator>
<dc:date>2022-01-01T10:00:00Z</dc:date><dc:date>2020-03-04</dc:date>
<dc:type>info:eu-repo/semantics/article</dc:type><dc:identifier>10.5555/A</dc:identifier>
<dc:source>Tides; Vol. 3 No. 2 (2020); 101-109</dc:source>
</oai_dc:dc></metadata></record>
</ListRecords></OAI-PMH>
"""
ZOTERO = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
 xmlns:z="http://www.zotero.org/namespaces/export#" xmlns:bib="http://purl.org/net/biblio#"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/"
 xmlns:prism="http://prismstandard.org/namespaces/1.2/basic/" xmlns:foaf="http://xmlns.com/foaf/0.1/">
<bib:Article rdf:about="https://example.org/a paper[1]"><z:itemType>journalArticle</z:itemType>
<dcterms:isPartOf><bib:Journal><dc:title>Tides</dc:title><prism:volume>3</prism:volume>
<prism:number>2</prism:number><dc:identifier>DOI 10.5555/A</dc:identifier></bib:Journal></dcterms:isPartOf>
<bib:authors><rdf:Seq>
<rdf:li><foaf:Person><foaf:surname>Mörlund</foaf:surname><foaf:givenName>Jörn</foaf:givenName></foaf:Person></rdf:li>
<rdf:li><foaf:Person><foaf:surname>Varnholt</foaf:surname><foaf:givenName>Ilka</foaf:givenName></foaf:Person></rdf:li>
</rdf:Seq></bib:authors>
<dc:title>Cafés by the Quay</dc:title><bib:pages>101–109</bib:pages><dc:date>2020-03-04</dc:date>
</bib:Article>
<z:Attachment rdf:about="#item_2"><z:itemType>attachment</z:itemType>
<rdf:resource rdf:resource="files/2/my copy.pdf"/><dc:title>Full text</dc:title></z:Attachment>
<bib:Memo rdf:about="#item_3"><rdf:value>Not convincing</rdf:value></bib:Memo>
</rdf:RDF>
"""
PREFIXES = """@prefix : <https://example.org/> .
@prefix bibo: <http://purl.org/ontology/bibo/> .
@prefix dcterms: <http://purl.org/dc/terms/> .
@prefix fabio: <http://purl.org/spar/fabio/> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> .
@prefix frbr: <http://purl.org/vocab/frbr/core#> .
@prefix oco: <https://w3id.org/oc/ontology/> .
@prefix prism: <http://prismstandard.org/namespaces/basic/2.0/> .
@prefix pro: <http://purl.org/spar/pro/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix swrc: <http://swrc.ontoware.org/ontology#> .
"""
BIBO = f"""{PREFIXES}
:paper a bibo:AcademicArticle ; dcterms:title "Cafés by the Quay" ; bibo:doi "10.5555/A" ;
  bibo:authorList ([ foaf:name "Jörn Mörlund" ] [ foaf:givenName "Ilka" ; foaf:surname "Varnholt" ]) ;
  bibo:pageStart "101" ; bibo:pageEnd "109" ; dcterms:isPartOf :issue .
:issue a bibo:Issue ; bibo:volume "3" ; bibo:issue "2" ; dcterms:date "2020-03" ; dcterms:isPartOf :tides .
:tides a bibo:Journal ; dcterms:title "Tides" ; dcterms:date "1901" .
"""
FABIO = f"""{PREFIXES}
:paper a fabio:JournalArticle ; dcterms:title "Cafés by the Quay" ; prism:doi "10.5555/A" ;
  prism:publicationDate "2020-03-04" ; pro:isDocumentContextFor :second, :first ; frbr:partOf :issue ;
  frbr:embodiment [ prism:startingPage "101" ; prism:endingPage "109" ] .
:first pro:withRole pro:author ; pro:isHeldBy [ foaf:name "Jörn Mörlund" ] ; oco:hasNext :second .
:second pro:withRole pro:author ; pro:isHeldBy [ foaf:name "Ilka Varnholt" ] .
:issue a fabio:JournalIssue ; fabio:hasSequenceIdentifier "2" ; frbr:partOf :volume .
:volume a fabio:JournalVolume ; fabio:hasSequenceIdentifier "3" ; frbr:partOf :tides .
:tides a fabio:Journal ; skos:prefLabel "Tides" .
"""
PAPER = {
    "kind": "article", "title": "Cafés by the Quay", "authors": ["Jörn Mörlund", "Ilka Varnholt"],
    "year": 2020, "month": 3, "venue": "Tides", "volume": "3", "issue": "2", "pages": "101-109",
    "dois": ("10.5555/a",),
}  # fmt: skip


def fields(work):
    """Gives every field that is not at its default, so that a comparison leaves none out."""
    empty = type(work)()
    values = {name: getattr(work, name) for name in work.__struct_fields__}
    return {
        name: names(value) if name in ("authors", "editors") else value
        for name, value in values.items()
        if value != getattr(empty, name)
    }


def problems(text):
    return [item.message for item in read(text) if isinstance(item, Problem)]
