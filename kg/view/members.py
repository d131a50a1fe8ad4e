"""The members of the group whose workspace this is."""

from kg.errors import Error
from kg.model import OwnStatements, Person
from kg.store.index import OWN_STATEMENTS
from kg.view.lookup import identify
from kg.view.state import View


def members_of(view: View) -> list[Person]:
    """Gives the people in the setting `members`, or else those in the user's own RDF."""
    if view.settings.members:
        try:
            named = [identify(view, text, "people") for text in view.settings.members]
        except Error as error:
            raise Error(f"`members` in kg.toml: {error}") from None
    else:
        statements = view.index.entity(OWN_STATEMENTS)
        triples = statements.triples if isinstance(statements, OwnStatements) else ()
        named = view.entities(subject[1:-1] for subject, _, _ in triples)
    return list({entity.path: entity for entity in named if isinstance(entity, Person)}.values())
