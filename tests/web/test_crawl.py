"""Every count on a page is the length of the list that it links to, and no page is empty."""

import os
import re
from collections import Counter, deque

from lxml import html

from kg import Library, create_app
from tests.helpers import HTML, ROOT, entry


def crawl(library, most):
    """Visits up to `most` pages of each kind, and gives the number of counts that it checked."""
    client, checked = create_app(library).test_client(), 0
    waiting, seen, visits = deque(["/"]), set(), Counter()

    def page(address):
        reply = client.get(address, headers=HTML)
        assert reply.status_code == 200, address
        return html.fromstring(reply.text)

    def length(address):
        shown = page(address)
        rows = shown.xpath("//section[.//h2='Publications']/ul/li | //tbody/tr")
        return len(rows) + sum(map(length, shown.xpath("//a[@rel='next']/@href")))

    while waiting:
        shown = page(address := waiting.popleft())
        assert shown.xpath("//ul[@class='citations']/li | //table") or address == "/", address
        counts = {
            a.get("href"): a.get("aria-label").rpartition(": ")[2]
            for a in shown.xpath("//a[@class='count'] | //figure//a")[:most]
        }
        counts |= dict(zip([address], shown.xpath("//*[@id='total']/text()"), strict=False))
        for link, text in counts.items():
            assert length(link) == int(text.split()[0].replace(",", "")), (address, link)
        checked += len(counts)
        for link in shown.xpath("//main//a/@href"):
            kind = re.fullmatch(r"/(rec/volume|rec|pid|streams|org|countries)/[^?]*\.html", link)
            if kind and link not in seen and visits[kind[1]] < most:
                visits[kind[1]] += 1
                seen.add(link)
                waiting.append(link)
    assert {"rec", "pid", "streams", "org", "countries"} <= visits.keys()
    return checked


def test_on_the_examples(make):
    library = make(
        entry(kind="inproceedings", booktitle="Knots", editor="Eda Only", author="Mira Quellan")
    )
    library.add(ROOT / "examples" / "search")
    assert crawl(library, 50) > 50
    assert [row["title"] for row in library.query("edited-by", {"editor": "Eda Only"})] == ["Knots"]


def test_on_real_exports(corpus, tmp_path):
    with Library(tmp_path) as library:
        library.add(corpus / "bibliometrics")
        assert crawl(library, max(int(os.environ.get("KG_EXAMPLES", 200)) // 50, 4)) > 40
