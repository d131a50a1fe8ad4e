"""The manual's lines for nginx, in a real nginx."""

import re

import httpx

from tests import servers
from tests.helpers import ROOT, entry, program

TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def test_the_manuals_proxy(make, tmp_path):
    manual, port = (ROOT / "docs" / "deployment.md").read_text(), servers.free_port()
    base = f"http://127.0.0.1:{port}/kg/"
    library = make(entry(doi="10.5555/a"), toml=f'base_iri = "{base}"\nbehind_proxy = true')
    with servers.bibkg(library.folder) as server:
        location = re.search(r"(?s)```nginx\n(.*?)```", manual)[1].replace(
            "http://127.0.0.1:8000", server.url
        )
        paths = "".join(f"{name}_temp_path {tmp_path}/{name};" for name in TEMPORARY)
        site = (
            f"http {{ access_log off; {paths} server {{ listen 127.0.0.1:{port}; {location} }} }}"
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} {site}"
        )
        with servers.process(
            program("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf"
        ) as nginx:
            servers.wait_for_http(f"{base}healthz", nginx)
            page = httpx.get(
                f"{base}rec/doi/10_5555/a", headers={"Accept": "text/html"}, follow_redirects=True
            )
    assert page.status_code == 200 and str(page.url) == f"{base}rec/doi/10_5555/a.html"
    links = re.findall(r'href="(/[^"]*)"', page.text)
    assert "/kg/sparql" in links and all(link.startswith("/kg/") for link in links)
