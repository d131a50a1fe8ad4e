"""Universities, companies and other organisations that authors give, under `org/`."""

from collections.abc import Sequence

from kg.clean.countries import country_name
from kg.clean.institution_names import words_left_out
from kg.kinds.description import Listing, ResolvedKind
from kg.lift import bibliometrics
from kg.model import Institution, InstitutionMention
from kg.model.fields import NOT_EMPTY, Fix
from kg.resolve import institutions


class Institutions(ResolvedKind[Institution]):
    entity_type, mention_types = Institution, (InstitutionMention,)
    noun, plural = "institution", "institutions"
    keys, resolve = staticmethod(institutions.keys), staticmethod(institutions.resolve)
    lifters = (bibliometrics.institution,)
    has_shared_mentions = True
    clustering = institutions.InstitutionClustering
    fixes = {
        "name": NOT_EMPTY,
        "country": Fix(
            lambda code: not code or (code.isupper() and country_name(code) != code),
            "must be an ISO code, such as DE or GB",
        ),
    }

    def names(self, entity: Institution) -> Sequence[str]:
        return entity.names

    def detail(self, entity: Institution) -> str:
        return entity.country and country_name(entity.country)

    def facts(self, entity: Institution) -> dict[str, str]:
        return {"names": "; ".join(entity.names), "country": entity.country, "ror": entity.ror}

    def listing(self, entity: Institution) -> Listing:
        label, *others = entity.names
        return Listing(self.noun, (label, words_left_out(label)), others, entity.publication_count)
