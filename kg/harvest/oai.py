"""OAI-PMH: a repository's records in Dublin Core, and later those that changed.

https://www.openarchives.org/OAI/openarchivesprotocol.html
"""

from collections.abc import Iterator
from urllib.parse import parse_qsl

from kg.errors import Error
from kg.harvest.service import Page, Run, Service, digest, matching


def pages(run: Run) -> Iterator[Page]:
    """Yields a repository's pages of records, following its resumption tokens."""
    base, _, given = run.what.partition("?")
    query = {"metadataPrefix": "oai_dc", **dict(parse_qsl(given))}
    # An update would miss deletions that are not reported, and records changed after `until`.
    if run.mark and "until" not in query and _keeps_deletions(run, base):
        run.is_update, query["from"] = True, max(run.mark, query.get("from", ""))
    run.mark = ""
    used_tokens: set[str] = set()
    while True:
        data, _, root = run.client.xml(base, query | {"verb": "ListRecords"})
        # Every repository accepts a day as `from`, but only some accept a time.
        run.mark = run.mark or root.findtext("{*}responseDate")[:10]
        if (error := root.find("{*}error")) is not None:
            if error.get("code") == "noRecordsMatch" and not used_tokens:
                return
            raise Error(f"the repository says {error.get('code')}: {error.text or ''}")
        records, gone = {}, []
        for record in root.find("{*}ListRecords").findall("{*}record"):
            key = record.findtext("{*}header/{*}identifier").strip()
            if record.find("{*}header").get("status") == "deleted":
                gone.append(key)
            else:
                records[key] = digest("".join(record.itertext()))
        token = root.find(".//{*}resumptionToken")
        size = "" if token is None else token.get("completeListSize", "")
        yield Page(data, records, int(size) if size.isdecimal() else None, gone)
        if token is None or not (text := (token.text or "").strip()):
            return
        if text in used_tokens and not (records or gone):
            raise Error("the repository's list leads in a circle")
        used_tokens.add(text)
        query = {"resumptionToken": text}


def _keeps_deletions(run: Run, base: str) -> bool:
    """Tells whether the repository reports deletions for ever, so that updates miss none."""
    identity = run.client.xml(base, {"verb": "Identify"}).content
    return bool(identity.findtext(".//{*}deletedRecord", "").strip() == "persistent")


SERVICE = Service(
    "oai",
    "oai:https://zenodo.org/oai2d?set=user-lab",
    pages,
    interval=0.5,
    normalise=matching(r"https?://\S+"),
    is_total_exact=False,
    also_accept=(422,),  # Zenodo sends OAI-PMH's errors, and its "no records", with this status.
)
