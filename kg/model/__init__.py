"""The data that passes between the stages: records, mentions, decisions and entities."""

from kg.clean.names import Name
from kg.model.entities import (
    Country,
    Entity,
    Institution,
    OwnStatements,
    Person,
    Publication,
    Reason,
    Summary,
    Venue,
    Volume,
)
from kg.model.mentions import (
    CountryMention,
    Decision,
    InstitutionMention,
    Mention,
    PersonMention,
    Subject,
    VenueMention,
    VolumeMention,
)
from kg.model.records import Change, Fingerprint, Problem, Profile, Record, Slice, Statement, Trust
from kg.model.works import (
    MORE_AUTHORS,
    OPEN_ACCESS,
    ORDER_UNKNOWN,
    PUBLISHED_IN,
    RETRACTED,
    Affiliation,
    Container,
    Frozen,
    Genre,
    Kind,
    Reference,
    Signature,
    Work,
)
