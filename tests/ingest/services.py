"""Stand-ins for the services. Each pages a list of numbers as the service's own rules say."""

import json
from urllib.parse import parse_qsl, urlsplit

from pyoxigraph import QueryResultsFormat, RdfFormat, Store

ORCID = "0000-0002-1825-0097"
WHAT = {
    "openalex": "A1", "orcid": ORCID, "dblp": "v/1", "crossref": "issn:1", "zotero": "groups/1",
    "arxiv": "au:varnholt", "pubmed": "tides", "oai": "{url}/oai",
}  # fmt: skip
PAGE = 2


def title(number):
    return f"Tide Tables of Harbour {number}"


class StandIn:
    """`faults` has a reply to give instead, by the number of the request."""

    def __init__(self, service, count=5, page=PAGE):
        self.service, self.page, self.requests = service, page, 0
        self.live, self.deleted, self.version = dict.fromkeys(range(count), 1), [], 1
        self.faults, self.is_stuck = {}, False

    def change(self, added, deleted):
        self.version += 1
        self.live[added] = self.version
        del self.live[deleted]
        self.deleted.append(deleted)

    def __call__(self, request):
        self.requests += 1
        if fault := self.faults.get(self.requests) or self.faults.get("all"):
            return fault
        assert request.headers["User-Agent"].startswith("bibkg/")
        url = urlsplit(request.path)
        body, *headers = getattr(self, self.service)(url.path, dict(parse_qsl(url.query)), request)
        return 200, dict(*headers), (body if isinstance(body, str) else json.dumps(body)).encode()

    def window(self, start, since=0):
        listed = [number for number, version in self.live.items() if version > since]
        start = 0 if self.is_stuck or start == "*" else int(start)
        end = start + self.page
        return listed[start:end], len(listed), str(end) if end < len(listed) else None

    def openalex(self, path, query, request):
        if path != "/works":
            return ({"id": "A1"},)
        assert int(query["per_page"]) <= 100
        numbers, total, cursor = self.window(query["cursor"])
        author = {
            "author": {"display_name": "Ilka Varnholt", "orcid": f"https://orcid.org/{ORCID}"}
        }
        works = [
            {"id": f"https://openalex.org/W{n}", "title": title(n), "doi": f"10.5555/{n}", "authorships": [author]}
            for n in numbers
        ]  # fmt: skip
        meta = {"count": total, "next_cursor": cursor, "db_response_time_ms": self.requests}
        return ({"meta": meta, "results": works},)

    def crossref(self, path, query, request):
        since = self.version - 1 if "from-index-date" in query["filter"] else 0
        numbers, total, cursor = self.window(query["cursor"], since)
        items = [
            {"DOI": f"10.5555/{n}", "type": "journal-article", "title": [title(n)]} for n in numbers
        ]
        page = {"items": items, "total-results": total, "items-per-page": self.page}
        return ({"status": "ok", "message": page | {"next-cursor": cursor or "999"}},)

    def orcid(self, path, query, request):
        if path.endswith("/works"):
            groups = [{"work-summary": [{"put-code": n}]} for n in self.live]
            return ({"group": groups, "path": path},)
        if path.endswith("/personal-details"):
            return (
                {"name": {"given-names": {"value": "Ilka"}, "family-name": {"value": "Varnholt"}}},
            )
        if path.startswith("/10.5555"):
            authors = [{"given": "I.", "family": "Varnholt"}, {"given": "Ren", "family": "Sadowy"}]
            return (
                {
                    "DOI": path[1:],
                    "type": "article-journal",
                    "title": title(path[9:]),
                    "author": authors,
                },
            )
        codes = path.rpartition("/")[2].split(",")
        assert len(codes) <= 100
        works = [
            {"put-code": int(n), "title": {"title": {"value": title(n)}}, "type": "journal-article",
             "external-ids": {"external-id": [{"external-id-type": "doi", "external-id-value": f"10.5555/{n}"}]}}
            for n in codes
        ]  # fmt: skip
        return ({"bulk": [{"work": work} for work in works]},)

    def dblp(self, path, query, request):
        """A real engine answers, over dblp's own shape of RDF."""
        assert path == "/sparql"
        papers = "".join(
            f"""<rec/journals/t/V{n}> a dblp:Article ; dblp:title "{title(n)}." ; dblp:authoredBy <pid/v/1> ;
            dblp:hasSignature [ a dblp:AuthorSignature ; dblp:signatureCreator <pid/v/1> ;
            dblp:signatureDblpName "Ilka Varnholt" ; dblp:signatureOrdinal 1 ] ."""
            for n in self.live
        )
        (store := Store()).load(f"@prefix dblp: <https://dblp.org/rdf/schema#> . <pid/v/1> a dblp:Person . {papers}", RdfFormat.TURTLE, base_iri="https://dblp.org/")  # fmt: skip
        return (store.query(query["query"]).serialize(format=QueryResultsFormat.JSON).decode(),)

    def zotero(self, path, query, request):
        assert request.headers["Zotero-API-Version"] == "3"
        if path.endswith("/deleted"):
            return ({"items": [f"KEY0000{n}" for n in self.deleted]},)
        numbers, total, _ = self.window(query["start"], int(query.get("since", 0)))
        data = [
            {"key": f"KEY0000{n}", "itemType": "journalArticle", "title": title(n), "creators": []}
            for n in numbers
        ]
        items = [{"key": each["key"], "version": 1, "data": each} for each in data]
        return items, {"Total-Results": total, "Last-Modified-Version": self.version}

    def arxiv(self, path, query, request):
        numbers, total, _ = self.window(query["start"])
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/2001.0000{n + 1}v1</id><title>{title(n)}</title></entry>"
            for n in numbers
        )
        count = f'<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">{total}</totalResults>'
        return (
            f'<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">{count}{entries}</feed>',
        )

    def pubmed(self, path, query, request):
        if "esearch" in path:
            return (
                f"<eSearchResult><Count>{len(self.live)}</Count><QueryKey>1</QueryKey><WebEnv>E</WebEnv></eSearchResult>",
            )
        assert query["WebEnv"] == "E"
        articles = "".join(
            f"<PubmedArticle><MedlineCitation><PMID>10{n}</PMID><Article><ArticleTitle>{title(n)}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
            for n in self.window(query["retstart"])[0]
        )
        return (f"<PubmedArticleSet>{articles}</PubmedArticleSet>",)

    def oai(self, path, query, request):
        assert "resumptionToken" not in query or len(query) == 2
        since = self.version - 1 if "from" in query else 0
        numbers, total, token = self.window(query.get("resumptionToken", 0), since)
        dc = 'xmlns="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="http://purl.org/dc/elements/1.1/"'
        records = [
            f"<record><header><identifier>oai:t:{n}</identifier></header><metadata><dc {dc}><dc:title>{title(n)}</dc:title></dc></metadata></record>"
            for n in numbers
        ]
        records += [
            f'<record><header status="deleted"><identifier>oai:t:{n}</identifier></header></record>'
            for n in self.deleted
            if since
        ]
        body = f'<ListRecords>{"".join(records)}<resumptionToken completeListSize="{total}">{token or ""}</resumptionToken></ListRecords>'
        if query["verb"] == "Identify":
            body = "<Identify><deletedRecord>persistent</deletedRecord></Identify>"
        elif not records:
            body = '<error code="noRecordsMatch"/>'
        return (
            f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><responseDate>2026-01-02T00:00:00Z</responseDate>{body}</OAI-PMH>',
        )
