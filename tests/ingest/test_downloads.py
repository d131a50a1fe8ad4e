import json

import pytest

from kg import Error
from tests.helpers import entry, exported, publications
from tests.readers.test_formats import CROSSREF
from tests.servers import mock


def test_a_doi_is_resolved_by_content_negotiation(make):
    def resolver(request):
        if request.path == "/10.5555/a":
            return 302, {"Location": "/registry/a"}, b""
        return 200, {}, json.dumps(CROSSREF).encode()

    with mock(resolver) as server:
        library = make(toml=f'doi_resolver = "{server.url}"')
        library.add("doi:10.5555/A")
    assert [each.work.title for each in publications(library)] == ["Cafés by the Quay"]
    assert all(
        r.headers["Accept"].startswith("application/vnd.citationstyles.csl+json")
        for r in server.seen
    )
    assert all(r.headers["User-Agent"].startswith("bibkg/") for r in server.seen)


def test_retry_after_is_honoured_and_a_failed_refresh_loses_nothing(make):
    replies = [
        (429, {"Retry-After": 0}, b""),
        (200, {}, entry().encode()),
        (500, {}, b""),
        (200, {}, b"<html>Gone"),
    ]
    library = make()
    with mock(lambda request: replies.pop(0)) as server:
        assert library.add(f"{server.url}/papers.bib?token=hidden").publications == 1
        for cause in ("500", "HTML"):
            report = library.refresh()
            assert report.publications == 1
            assert cause in report.problems[0].message and "kept" in report.problems[0].message
    assert "hidden" not in exported(library)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((404, {}, b""), "404"),
        ((503, {"Retry-After": 3600}, b""), "asks to wait 3600 s"),
        ((200, {}, b"x" * 2_000_000), "download_mb"),
        ((200, {"Content-Length": 9999}, entry().encode()), "failed"),
    ],
    ids=range(4),
)
def test_a_failed_download_names_its_cause(make, reply, cause):
    with mock(lambda request: reply) as server, pytest.raises(Error, match=cause):
        make(toml="limits.download_mb = 1").add(f"{server.url}/papers.bib")


def test_five_redirects_are_followed_and_no_more(make):
    def hops(request):
        left = int(request.path[1:])
        return (302, {"Location": f"/{left - 1}"}, b"") if left else (200, {}, entry().encode())

    with mock(hops) as server:
        assert make().add(f"{server.url}/5").publications == 1
        with pytest.raises(Error, match="redirects more than 5 times"):
            make().add(f"{server.url}/6")
