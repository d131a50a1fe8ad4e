"""What is resolved into entities: records, mentions with their evidence, and decisions."""

from kg.model.records import Profile, Record
from kg.model.works import Container, Frozen, Kind, Signature


class Decision(Frozen, frozen=True, tag=True):
    """A user's merge, split or correction. Its terms are identifiers and names, never paths."""

    action: str
    about: str  # "publications", "people", "venues" or "institutions".
    terms: tuple[str, ...]
    fields: tuple[tuple[str, str], ...] = ()
    line: int = 0

    def __str__(self) -> str:
        values = "".join(f" {name}={value}" for name, value in self.fields)
        return f"{self.action} {' and '.join(self.terms)}{values}"


class PersonMention(Frozen, frozen=True, tag=True):
    """A signature with the evidence around it. That is names, never the result of other merges."""

    signature: Signature
    publication_path: str  # Or that of the volume which the person edited.
    position: int
    is_author: bool
    venue_checksum: int
    coauthors: tuple[str, ...]
    paper_checksums: tuple[int, ...] = ()  # Of the other ways for a decision to name the paper.
    institutions: tuple[str, ...] = ()  # The keys of their names.


class VenueMention(Frozen, frozen=True, tag=True):
    """What the records of one publication call its venue."""

    names: tuple[str, ...]
    stream: str
    issns: tuple[str, ...]
    kind: Kind


class VolumeMention(Frozen, frozen=True, tag=True):
    """The volume that a publication is in, or that it is."""

    container: Container
    described_by: str = ""  # The path of a publication that is this volume.


class InstitutionMention(Frozen, frozen=True, tag=True):
    name: str
    country: str
    ids: tuple[str, ...]


Mention = (
    Record | Profile | Decision | PersonMention | VenueMention | VolumeMention | InstitutionMention
)
