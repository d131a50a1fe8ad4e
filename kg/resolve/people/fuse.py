"""Makes a person of a cluster: the name, the identifiers and the path."""

from collections import Counter

from kg.clean.identifiers import clean_orcid, clean_url
from kg.clean.names import dblp_number, parse_name
from kg.clean.spellings import fullness, given_words, spelling
from kg.clean.text import distinct
from kg.model import Person, PersonMention, Profile, Reason, Signature
from kg.resolve import paths
from kg.resolve.clusters import Cluster
from kg.resolve.people.mentions import AnyMention, signatures, sort_key


class Fused:
    """A person who has no path yet. A vague one is a name that could be several people's."""

    def __init__(self, mentions: list[AnyMention], cluster: Cluster, *, is_vague: bool) -> None:
        self.mentions, self.cluster, self.is_vague = mentions, cluster, is_vague
        self.profiles = [mention for mention in mentions if isinstance(mention, Profile)]
        self.on_papers = [mention for mention in mentions if isinstance(mention, PersonMention)]
        self.signatures = [signature for mention in mentions for signature in signatures(mention)]
        self.pid = min((s.pid for s in self.signatures if s.pid), default="")
        orcids = sorted(s.orcid for s in self.signatures if s.orcid)
        most_used = Counter(orcids).most_common(1)[0][0] if orcids else ""
        self.orcid = clean_orcid(cluster.fixes.get("orcid", most_used))
        self.primary = self.profiles[0].names[0] if self.profiles else _primary(self.signatures)

    def possible_paths(self) -> list[str]:
        """Lists the paths that the person could have, the best first: by pid, ORCID, then name."""
        name, numbered = self.primary.name, self.primary.dblp_name
        if self.is_vague:
            return ["pid/ambiguous/" + paths.slug(str(name), spelling(name))]
        options = [paths.from_dblp("pid", self.pid)] if self.pid else []
        options += [f"pid/orcid/{self.orcid}"] if self.orcid else []
        number = dblp_number(numbered)
        for identity in ((), sort_key(self.mentions[0])):
            options.append("pid/name/" + paths.slug(str(name), spelling(name), number, *identity))
        return options

    def entity(self, path: str, doubts: list[Reason]) -> Person:
        """Gives the person at a path. A vague name's doubts become its candidates."""
        fixes, profiles, signed = self.cluster.fixes, self.profiles, set(self.signatures)
        name = parse_name(fixes.get("name", ""), given_first=True) if fixes else None
        spellings = {str(n) for s in signed for n in (s.dblp_name or s.name, *s.variants)}
        primary = str(name or self.primary.dblp_name or self.primary.name)
        affiliations = [text for profile in profiles for text in profile.affiliations]
        homepages = [clean_url(fixes["homepage"])] if "homepage" in fixes else []
        return Person(
            path=path,
            is_renamed=name is not None,
            name=name or self.primary.name,
            names=distinct([primary, *sorted(spellings)]),
            publication_count=len({m.publication_path for m in self.on_papers if m.is_author}),
            is_ambiguous=self.is_vague or any(profile.is_ambiguous for profile in profiles),
            pid=self.pid,
            orcid=self.orcid,
            affiliations=distinct([fixes.get("affiliation", ""), *affiliations]),
            homepages=distinct(
                homepages + [url for profile in profiles for url in profile.homepages]
            ),
            webpages=distinct(url for profile in profiles for url in profile.webpages),
            wikidata=next((profile.wikidata for profile in profiles if profile.wikidata), ""),
            candidates=tuple(sorted(doubt.right for doubt in doubts)) if self.is_vague else (),
            merges=distinct(self.cluster.merges),
            doubts=() if self.is_vague else tuple(doubts),
        )


def _primary(signed: list[Signature]) -> Signature:
    """Picks the name to show: dblp's, else the most used of those that are spelled out."""
    if (
        len(signed) == 1
        or len(forms := {(signature.name, signature.dblp_name): signature for signature in signed})
        == 1
    ):
        return signed[0]
    uses = Counter(str(signature.name) for signature in signed)

    def merit(signature: Signature) -> tuple[object, ...]:
        is_spelled_out = any(len(word) > 1 for word in given_words(signature.name))
        return (
            bool(signature.dblp_name),
            not signature.name.is_group,
            is_spelled_out,
            uses[str(signature.name)],
            fullness(signature.name),
        )

    return max(forms.values(), key=merit)


def choose_paths(people: list[Fused]) -> list[str]:
    """Gives each person a path that no other has.

    An identifier that two people claim is not used in a path. The path of a shared name goes to the
    person with the most papers.
    """
    options = [person.possible_paths() for person in people]
    claims = Counter(path for person_paths in options for path in person_paths)
    chosen, taken = [""] * len(people), set[str]()
    for at in sorted(range(len(people)), key=lambda at: -len(people[at].on_papers)):
        free = (p for p in options[at] if claims[p] == 1 or p.startswith("pid/name/"))
        chosen[at] = next((path for path in free if path not in taken), options[at][-1])
        taken.add(chosen[at])
    return chosen
