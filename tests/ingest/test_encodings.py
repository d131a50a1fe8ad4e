"""An encoding is either named and remembered, or assumed and reported."""

import pytest

from kg import Error
from tests.helpers import entry, publications

POLISH = "\n" + entry(author="Łucja Żółć")


def authors(library):
    return [each.work.author_list for each in publications(library)]


def test_an_assumed_encoding_is_reported_with_the_way_out(make):
    (problem,) = make(POLISH.encode("cp1250")).problems()
    assert problem.line == 4 and "Windows-1252 was assumed, which gives '£ucja'" in problem.message
    assert "--encoding" in problem.message


def test_garbled_text_is_never_called_repaired(make):
    messages = [
        each.message for each in make(entry(title="潮汐数据的并行处理").encode("gbk")).problems()
    ]
    assert any("--encoding" in each for each in messages) and "repaired" not in str(messages)


def test_a_named_encoding_is_remembered_until_it_is_auto(make):
    library = make(POLISH.encode("cp1250"))
    path = library.inbox / "0"
    assert library.add(path, encoding="Windows-1250").problems == []
    path.write_bytes(POLISH.replace("2020", "2021").encode("cp1250"))
    assert library.refresh().problems == library.add(path).problems == []
    assert authors(library) == ["Łucja Żółć"]
    path.write_text(POLISH)
    assert library.add(path, encoding="auto").problems == [] and authors(library) == ["Łucja Żółć"]


def test_a_folder_lends_its_encoding_to_new_files_and_to_macros(make):
    library = make()
    (library.inbox / "names.bib").write_bytes('@string{lz = "Łucja Żółć"}'.encode("cp1250"))
    library.add(library.inbox, encoding="cp1250")
    (library.inbox / "a.bib").write_bytes(
        "@misc{k, author = lz, title = {Łodzie}}".encode("cp1250")
    )
    library.refresh()
    assert authors(library) == ["Łucja Żółć"] and publications(library)[0].work.title == "Łodzie"


@pytest.mark.parametrize(("name", "cause"), [("klingon", "is no encoding"), ("zip", "is no encoding"), ("ascii", "not text in ascii")])  # fmt: skip
def test_a_wrong_encoding_is_an_error_and_changes_nothing(make, name, cause):
    library = make(POLISH)
    with pytest.raises(Error, match=cause):
        library.add(library.inbox / "0", encoding=name)
    assert library.refresh().problems == [] and authors(library) == ["Łucja Żółć"]
