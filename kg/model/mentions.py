"""What is resolved into entities: records, mentions with their evidence, and decisions."""

from kg.model.records import Fingerprint, Profile, Record
from kg.model.works import Container, Frozen, Kind, Signature, Work


class Subject(Frozen, frozen=True, tag=True):
    """A paper that a decision is about, as it was at the time; or one signature on that paper."""

    fingerprint: Fingerprint
    place: tuple[str, str, str] = ("", "", "")  # Its venue, its volume and issue, and its pages.
    name: str = ""
    occurrence: int = 1  # A name may stand on one paper several times.
    path: str = ""  # Of the paper, once that is found; or of the volume that the person edited.

    @classmethod
    def of(cls, work: Work) -> "Subject":
        volume = f"{work.volume}({work.issue})" if work.issue else work.volume
        return cls(Fingerprint.of(work), (work.venue, volume, work.pages))

    @property
    def paper(self) -> "Subject":
        """The subject's paper alone, without the signature or the path."""
        return Subject(self.fingerprint, self.place)


class Decision(Frozen, frozen=True, tag=True):
    """A user's merge, split or correction.

    Each of its terms stands for one side. A citation key or a name may later mean something else,
    so such a term is only a label for its `subjects`, which say what it meant at the time.
    """

    action: str
    about: str  # "publications", "people", "venues" or "institutions".
    terms: tuple[str, ...]
    fields: tuple[tuple[str, str], ...] = ()
    line: int = 0
    subjects: tuple[tuple[str, tuple[Subject, ...]], ...] = ()  # By term.
    rivals: tuple[Subject, ...] = ()  # Other papers, so alike that they could pass for a subject.
    pair: tuple[str, ...] = ()  # The two paths that it answers for. A new answer replaces it.

    @property
    def all_subjects(self) -> list[Subject]:
        return [subject for _, subjects in self.subjects for subject in subjects]

    def label(self, term: str) -> str:
        """Gives the name or title that a term stands for, or else the term itself."""
        first = next(iter(dict(self.subjects).get(term, ())), None)
        return (first and (first.name or first.fingerprint.title)) or term

    def __str__(self) -> str:
        values = "".join(f" {name}={value}" for name, value in self.fields)
        sides = " and ".join(f"'{self.label(term)}'" for term in self.terms)
        return f"{self.action} {sides}{values}"


class PersonMention(Frozen, frozen=True, tag=True):
    """A signature with the evidence around it, which is names and never the result of a merge."""

    signature: Signature
    publication_path: str  # Or that of the volume which the person edited.
    position: int
    is_author: bool
    venue_checksum: int
    coauthors: tuple[str, ...]
    institutions: tuple[str, ...] = ()  # The keys of their names.


class VenueMention(Frozen, frozen=True, tag=True):
    """What the records of one publication call its venue."""

    names: tuple[str, ...]
    stream: str
    issns: tuple[str, ...]
    kind: Kind
    first_year: int | None = None  # The year less the volume, which stays the same in a journal.


class VolumeMention(Frozen, frozen=True, tag=True):
    """The volume that a publication is in, or that it is."""

    container: Container
    described_by: str = ""  # The path of a publication that is this volume.


class InstitutionMention(Frozen, frozen=True, tag=True):
    name: str
    country: str
    ids: tuple[str, ...]
    spelled_out: str = ""


class CountryMention(Frozen, frozen=True, tag=True):
    code: str


Mention = (
    Record
    | Profile
    | Decision
    | Subject
    | PersonMention
    | VenueMention
    | VolumeMention
    | InstitutionMention
    | CountryMention
)
