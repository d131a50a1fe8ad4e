"""What many tests need."""

import io
import os
import shutil
import subprocess
import tarfile
from collections import Counter
from pathlib import Path

import pytest
from pyoxigraph import Store

from kg import readers
from kg.model import Record
from tests.servers import BIN

ROOT = Path(__file__).parents[1]
EXAMPLES = [ROOT / "examples" / name for name in ("captures", "lab")]
CASES = ROOT / "tests" / "cases"
MORE_CASES = ROOT / "tests" / "more-cases"
NODE_MODULES = ROOT / ".tools" / "node_modules"
BASE = "http://localhost:8000/"
VARNHOLT = f"{BASE}pid/i/InventedVarnholt"
HTML = {"Accept": "text/html"}


def lacking(what):
    """A skip, but a failure where all is meant to be installed."""
    (pytest.fail if os.environ.get("KG_SKIPS_FAIL") else pytest.skip)(f"needs {what}")


def seeds(count):
    """Gives the seeds of a generated test. KG_EXAMPLES, which is 200 by default, scales them."""
    return range(count * int(os.environ.get("KG_EXAMPLES", 200)) // 200)


IS_THOROUGH = len(seeds(1)) > 1  # Whether to take all of the real files, and not a sample.


def program(name):
    return shutil.which(name) or lacking(f"the program {name}")


def tex_package(name):
    if subprocess.run([program("kpsewhich"), f"{name}.sty"], capture_output=True).returncode:
        lacking(f"the TeX package {name}")


def npm_file(path):
    return (
        NODE_MODULES / path
        if (NODE_MODULES / path).exists()
        else lacking(f"{path} from npm; see .ci/run")
    )


def kg(*arguments, **options):
    return subprocess.run(
        [BIN / "kg", *map(str, arguments)], capture_output=True, text=True, **options
    )


def entry(key="k", kind="article", **fields):
    defaults = {
        "title": "Queue Lengths in Ferry Terminals",
        "author": "Ilka Varnholt",
        "year": 2020,
    }
    lines = "".join(
        f"  {name} = {{{value}}},\n" for name, value in (defaults | fields).items() if value
    )
    return f"@{kind}{{{key},\n{lines}}}\n"


def read(text):
    return readers.read(readers.Part(text.encode() if isinstance(text, str) else text)).items


def works(text):
    return [item.work for item in read(text) if isinstance(item, Record)]


def names(signatures):
    return [str(each.name) for each in signatures]


def publications(library):
    with library._workspace.reading() as view:
        return list(view.index.publications())


def column(library, query, name=None, **parameters):
    result = library.query(query, parameters)
    return [row[name or result.columns[0]] for row in result]


def bag(result):
    return Counter(tuple(sorted(row.items())) for row in result)


def exported(library, format="nq", **options):
    out = io.BytesIO()
    library.export(out, format, **options)
    return out.getvalue().decode()


def quads(library):
    """Those in the store itself, which a patch could leave different from an export."""
    with library._workspace.reading() as view:
        return set(map(str, Store.read_only(str(view.generation.graph))))


def lasting_files(workspace):
    """Gives the bytes of all that is not in the cache, by path."""
    files = (path.relative_to(workspace) for path in workspace.rglob("*") if path.is_file())
    return {
        str(path): (workspace / path).read_bytes() for path in files if path.parts[0] != "cache"
    }


def w3c_manifests(corpus, folder):
    """Unpacks the W3C query suites into the folder, and gives a store of their manifests."""
    with tarfile.open(corpus / "w3c" / "query-suites.tar.gz") as suites:
        suites.extractall(folder, filter="data")
    manifests = Store()
    for path in folder.glob("*/*/manifest.ttl"):
        manifests.load(path=path, base_iri=path.as_uri(), lenient=True)
    return manifests
