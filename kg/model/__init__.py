"""The data that passes between the stages: records, mentions, decisions and entities."""

from kg.clean.names import Name
from kg.model.entities import Entity, Person, Publication, Reason, Summary, Venue, Volume
from kg.model.mentions import Decision, Mention, PersonMention, VenueMention, VolumeMention
from kg.model.records import Problem, Profile, Record, Slice, Statement, Trust
from kg.model.works import (
    MORE_AUTHORS,
    ORDER_UNKNOWN,
    PUBLISHED_IN,
    Container,
    Frozen,
    Genre,
    Kind,
    Signature,
    Work,
)

__all__ = [
    "MORE_AUTHORS", "ORDER_UNKNOWN", "PUBLISHED_IN", "Container", "Decision", "Entity", "Frozen",
    "Genre", "Kind", "Mention", "Name", "Person", "PersonMention", "Problem", "Profile",
    "Publication", "Reason", "Record", "Signature", "Slice", "Statement", "Summary", "Trust",
    "Venue", "VenueMention", "Volume", "VolumeMention", "Work",
]  # fmt: skip
