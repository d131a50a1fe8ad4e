from kg import create_app
from kg.view.workspace import Workspace
from tests.helpers import HTML, entry


def test_the_librarys_plain_messages_are_logged_as_warnings(make, monkeypatch, caplog):
    def update(workspace):
        workspace.progress("reading", 1, 2)
        workspace.progress("a note with 100% in it", 0, -1)

    folder = make(entry()).folder
    monkeypatch.setattr(Workspace, "update", update)
    create_app(folder)
    assert [(r.levelname, r.message) for r in caplog.records] == [
        ("WARNING", "a note with 100% in it")
    ]


def test_the_gallery_has_the_sites_title(make):
    client = create_app(make(entry(), toml='title = "Harbour Papers"')).test_client()
    assert "Harbour Papers</title>" in client.get("/queries", headers=HTML).text


def test_two_dumps_are_sent_at_once_and_a_third_after_them(client):
    with client.get("/dump.nt.gz") as first, client.get("/dump.nq.gz") as second:
        assert first.status_code == second.status_code == 200
        assert client.get("/dump.nt.gz").status_code == 503
    with client.get("/dump.nt.gz") as third:
        assert third.status_code == 200
