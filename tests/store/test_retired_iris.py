"""An IRI that was ever published leads to what holds its records now, or says that they are gone."""

import shutil

import pytest

from kg import create_app
from tests.helpers import entry, publications

RIS = "TY  - CONF\nTI  - Queue {} in Ferry Terminals\nAU  - Varnholt, I.\nT2  - WIS\nPY  - {}\nER  - \n"


def answer(library, path):
    reply = create_app(library).test_client().get(f"/{path}.bib")
    return reply.location[1:-4] if reply.status_code == 301 else reply.status_code


def edited(library, text, has_cache=True):
    """Gives the one publication before and after its source is given another text."""
    (old,) = publications(library)
    (library.inbox / "0").write_text(text)
    if not has_cache:
        shutil.rmtree(library.folder / "cache")
    library.refresh()
    return old, *publications(library)


@pytest.mark.parametrize("has_cache", [True, False])
def test_an_edited_record_redirects(make, has_cache):
    library = make(RIS.format("Lenghts", 2019))
    old, new = edited(library, RIS.format("Lengths", 2020), has_cache)
    assert (answer(library, old.path), answer(library, old.part_of)) == (new.path, new.part_of)
    reply = create_app(library).test_client().get(f"/{old.path}")
    assert reply.headers["Cache-Control"] == "no-cache"


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_corrected_name_redirects_and_a_removed_one_is_gone(make, has_cache):
    library = make(entry(author="Ilka Varnhlot and Noor Essendal", journal="Tdies"))
    old, new = edited(
        library, entry(author="Ola Berg and Ilka Varnholt", journal="Tides"), has_cache
    )
    assert [answer(library, path) for path in (*old.authors, old.venue)] == [
        new.authors[1],
        410,
        new.venue,
    ]


def test_a_person_who_was_taken_for_a_group_redirects(make):
    library = make(entry(author="{Tides (I.M.)}"))
    old, new = edited(library, entry(author="Tides, I. M."))
    assert answer(library, old.authors[0]) == new.authors[0]


def test_an_entry_with_a_new_title_under_its_key_redirects(make):
    library = make(entry(title="A Working Title"))
    old, new = edited(library, entry(title="Why Ferries Wait"))
    shutil.rmtree(library.folder / "cache")
    assert answer(library, old.path) == new.path


def test_a_deleted_paper_does_not_lead_to_the_one_that_got_its_key(make):
    aspirin, heparin = (
        {"title": f"Effects of {drug} on stroke outcomes"} for drug in ("aspirin", "heparin")
    )
    library = make(entry("a", **aspirin) + entry("b", **heparin))
    path = publications(library)[0].path
    (library.inbox / "0").write_text(entry("a", **heparin))
    library.refresh()
    assert "aspirin" in path and answer(library, path) == 410


def test_a_source_that_is_removed_edited_and_added_again(make):
    library = make(entry())
    (old,) = publications(library)
    library.remove("0")
    assert answer(library, old.path) == answer(library, old.authors[0]) == 410
    (library.inbox / "0").write_text(entry("other", doi="10.5555/a"))
    library.add(library.inbox / "0")
    assert answer(library, old.path) == "rec/doi/10_5555/a"


def test_after_a_merge_and_a_split_an_iri_opens_what_it_first_stood_for(make):
    library = make(entry("a", title="Counting Gulls by Radar"), entry("b", doi="10.5555/b") * 2)
    b, a = (each.path for each in publications(library))
    library.merge(a, b)
    assert answer(library, a) == b
    library.split(b)
    now = answer(library, a)
    assert library.explain(a if now == 200 else now).entity.label == "Counting Gulls by Radar"


def test_a_path_that_was_never_noted_is_looked_up_by_its_words(make):
    library = make(entry(year=2001, doi="10.5555/a", journal="Tides") + entry("b", year=2019))
    first = publications(library)[0]
    assert answer(library, "pid/name/ilka-varnholt-0123456789") == first.authors[0]
    assert answer(library, "streams/name/tides-0123456789") == first.venue
    assert answer(library, "rec/title/queue-lengths-in-ferry-terminals-0123456789") == 300
    assert answer(library, "rec/title/queue-0123456789") == answer(library, "pid/x/y") == 404
