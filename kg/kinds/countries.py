"""The countries of authors' addresses, under `countries/`."""

from collections.abc import Sequence

from kg.clean.countries import SPELLINGS, country_name
from kg.kinds.description import Listing, ResolvedKind
from kg.lift import bibliometrics
from kg.model import Country, CountryMention
from kg.resolve.clusters import Resolution, Resolved


def path_of(code: str) -> str:
    return f"countries/{code}"


def _keys(mention: CountryMention) -> list[str]:
    return [mention.code]


def _resolve(mentions: list[CountryMention], counts: list[int], _: bool) -> Resolution:
    """Makes a country of each mention. Codes are unambiguous, so nothing is merged."""
    countries = (Country(path_of(m.code), m.code, country_name(m.code)) for m in mentions)
    pairs = zip(mentions, countries, strict=True)
    return Resolution([Resolved(country.path, [mention], country) for mention, country in pairs])


class Countries(ResolvedKind[Country]):
    entity_type, mention_types = Country, (CountryMention,)
    noun, plural = "country", "countries"
    keys, resolve = staticmethod(_keys), staticmethod(_resolve)
    lifters = (bibliometrics.country,)
    has_shared_mentions = True

    def names(self, entity: Country) -> Sequence[str]:
        return entity.name, entity.code, *filter(None, SPELLINGS.get(entity.code, "").split(", "))

    def listing(self, entity: Country) -> Listing:
        name, code, *everyday = self.names(entity)
        return Listing(self.noun, [name, *everyday], [code])
