import pytest

from kg.readers.draft import FREE_TEXT, Draft
from kg.readers.finishing import finish


def test_the_table_of_fields_says_which_are_free_text():
    assert {"volume", "issue", "edition", "publisher", "school", "abstract"} <= set(FREE_TEXT)


@pytest.mark.parametrize("name", FREE_TEXT)
@pytest.mark.parametrize(("raw", "clean"), [(" <i>Ebb</i> &amp;  Flow", "Ebb & Flow"), ("n/a", "")])
def test_free_text_is_cleaned_and_passed_on(name, raw, clean):
    draft = Draft(1, title="Tides")
    draft[name] = raw
    assert getattr(finish(draft).work, name) == clean


def test_a_misspelt_field_is_not_dropped_in_silence():
    with pytest.raises(AttributeError, match="pubisher"):
        Draft(1)["pubisher"] = "Quay Press"
