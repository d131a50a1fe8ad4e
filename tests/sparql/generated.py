"""A graph with awkward literals, and random queries on it."""

from pyoxigraph import RdfFormat, parse

from kg.vocabulary import PREFIXES

NODES = ["<a:n>", "<a:n/1>", "<a:n1>", "<a:N>", "<a:é>", "<a:m>"]
STRINGS = ['""', '"a"', '"A b"', '"ab"', '"12"', '"-03"', '"Straße"', '"İz"', '"é٣"', '"😀a"',
           r'"a\tb\\"', r'"q\"\n"', '"a <b> ."', '"Σ-x"', '"\u0001"']  # fmt: skip
TAGGED = ['"a"@en', '"a"@de', '"B"@en-GB', '""@en']
INTEGERS = ["0", "1", "2", "-7", "10", "2020", '"03"^^xsd:int']
YEARS = ['"2020"^^xsd:gYear', '"1999"^^xsd:gYear']
ODD = ["1.0", "1e0", '"x"^^xsd:integer', '"a"^^<a:type>', '"2020-01-01"^^xsd:date']
OBJECTS = {
    "<a:link>": NODES,
    "<a:next>": NODES,
    "<a:text>": STRINGS,
    "<a:label>": STRINGS[:5] + TAGGED,
    "<a:count>": INTEGERS,
    "<a:year>": YEARS,
    "<a:flag>": ["true", "false"],
    "<a:mixed>": [*NODES[:2], *STRINGS[:5], *INTEGERS[:3], *YEARS, "true", TAGGED[0]],
    "<a:odd>": [*ODD, "1", "_:b", '"a"', "999999999999999999"],
}
PATTERNS = [
    "a",
    "^a",
    "b$",
    "a.b",
    "[a-c]+",
    r"\\d",
    r"\\w\\s",
    "(a|é)",
    r"\\bb\\b",
    r"\\b\\w\\B",
    r"\\p{Lu}",
    "^$",
    "S",
    r"[^\\w]",
]
NUMBER = ["({n} + {n})", "({n} - {n} - {n})", "({n} * {n})", "({n} / {n})", "({n} / 3 * 100.0)", "ABS({n})",
          "ROUND({n})", "FLOOR({n} / 2)", "CEIL({n} / 4)", "-{n}", "STRLEN({s})", "YEAR({v})", "xsd:integer({a})",
          "xsd:decimal({n})", "(xsd:double({n}) / 3)", "({n} * 0.5)", "({n} -1)",
          "ROUND({n} * 1.5e0)", "({n} / 4 * ({n} / 2))"]  # fmt: skip
STRING = ["STR({a})", "LCASE({s})", "UCASE({s})", "LANG({v})", "CONCAT({s}, {s})", "SUBSTR({s}, 2)",
          "SUBSTR({s}, 1, 2)", "STRBEFORE({s}, {s})", "STRAFTER({s}, {s})", 'REPLACE({s}, "{r}", "<$0>")',
          "SUBSTR({s}, {n}, {n})", "ENCODE_FOR_URI({s})", "MD5({s})", 'STRLANG({s}, "en")']  # fmt: skip
TEST = ["({a} = {a})", "({a} != {a})", "({n} < {n})", "({a} >= {a})", "({s} <= {s})", "({t} && {t})",
        "({t} || {t})", "(!{t})", "BOUND({v})", "isIRI({a})", "isLiteral({v})", "isNumeric({a})", "isBlank({v})",
        "CONTAINS({s}, {s})", "STRSTARTS({s}, {s})", "STRENDS({s}, {s})", 'REGEX({s}, "{r}")', "sameTerm({a}, {a})",
        'REGEX({s}, "{r}", "i")', "({a} IN ({a}, {a}))", "({a} NOT IN ({a}))", 'LANGMATCHES(LANG({v}), "en")',
        "EXISTS {{ {p} }}", "NOT EXISTS {{ {p} FILTER({t}) }}", "{a}"]  # fmt: skip
ANY = [
    "{n}",
    "{s}",
    "{v}",
    "{v}",
    "{t}",
    "IF({t}, {a}, {a})",
    "COALESCE({a}, {a})",
    "DATATYPE({v})",
    "IRI({s})",
    'IRI(CONCAT("a:n", {s}))',
    "STRDT({s}, xsd:integer)",
]
WRAPPERS = ["OPTIONAL {{ {g} }}", "OPTIONAL {{ {g} }}", "MINUS {{ {g} }}", "{{ {g} }} UNION {{ {g} }}", "{{ {g} }}",
            "FILTER NOT EXISTS {{ {g} }}", "FILTER EXISTS {{ {g} }}", "GRAPH ?g {{ {g} }}", "GRAPH <a:g1> {{ {g} }}",
            "{{ SELECT DISTINCT ?s {{ {g} }} }}", "{{ SELECT ?s (COUNT(*) AS ?k) {{ {g} }} GROUP BY ?s }}",
            "{{ SELECT ?s (MAX({v}) AS ?k) {{ {g} }} GROUP BY ?s ORDER BY ?s LIMIT 3 }}"]  # fmt: skip
PATHS = ["<a:link>", "^<a:next>", "<a:link>+", "(<a:link>|<a:next>)", "<a:link>?", "^<a:next>*", "!(<a:link>|<a:mixed>)",
         "(^<a:link>/<a:link>)+", "(<a:link>/<a:next>|^<a:link>)", "(<a:link>*/<a:next>)?", "!(<a:next>|^<a:link>)"]  # fmt: skip
AGGREGATES = ["COUNT(*)", "COUNT({a})", "COUNT(DISTINCT {a})", "SUM({n})", "SUM(DISTINCT {n})", "AVG({n})",
              "MIN({a})", "MAX({a})", "MIN({v})", "(COUNT(*) * 100 / SUM({n}))", "STRLEN(GROUP_CONCAT({s}))",
              'GROUP_CONCAT({s}; SEPARATOR="|")', "COUNT(DISTINCT *)", "SUM({n} * 0.5e0)",
              "SUM(IF({t}, 1, 0.5))", "AVG(COALESCE(1e0 / {n}, 0))", "SUM({a})"]  # fmt: skip


def graph(chance):
    lines = [
        f"{name} {{ {subject} {predicate} {value} }}"
        for name, share in (("", 1.5), ("<a:g1>", 0.8), ("<a:g2>", 0.5))
        for subject in NODES
        for predicate, values in OBJECTS.items()
        for value in values
        if chance.random() < share / len(values)
    ]
    text = f"@prefix xsd: <{PREFIXES['xsd']}> . {' '.join(lines)}"
    return list(parse(text, RdfFormat.TRIG))


class Queries:
    """Each letter in a template stands for a random part: see `__getitem__`."""

    def __init__(self, chance):
        self.chance, self.depth, self.variables = chance, 0, ["?s"]

    def fill(self, templates):
        self.depth += 1
        text = self.chance.choice(templates).format_map(self)
        self.depth -= 1
        return text

    def __getitem__(self, letter):
        choose, is_leaf = self.chance.choice, self.chance.random() < 0.25 * self.depth + 0.1
        if letter in "ns" and is_leaf:
            own = [
                v
                for v in self.variables
                if v[1:] in {"n": "count k", "s": "text label"}[letter].split()
            ]
            constants = INTEGERS if letter == "n" else STRINGS[:6]
            return choose([*own * 3, choose(self.variables), choose(constants)])
        if letter in "at" and is_leaf:
            if letter == "t":
                return f"({choose(self.variables)} != {choose(NODES + INTEGERS)})"
            return choose([*self.variables, choose(OBJECTS["<a:mixed>"])])
        if templates := {"n": NUMBER, "s": STRING, "t": TEST, "a": ANY}.get(letter):
            return self.fill(templates)
        return {
            "v": lambda: choose(self.variables),
            "r": lambda: choose(PATTERNS),
            "p": self.triple,
            "g": self.group,
        }[letter]()

    def triple(self):
        choose = self.chance.choice
        subject = choose(["?s"] * 6 + [v for v in self.variables if v in ("?link", "?next")])
        predicate = choose([*OBJECTS, "<a:count>", "<a:text>"])
        value = f"?{predicate[3:-1]}"
        if (luck := self.chance.random()) < 0.1:
            value = choose([each for each in OBJECTS[predicate] if each != "_:b"])
        elif luck < 0.16:
            value = choose(self.variables)
        elif luck < 0.3:
            predicate = f"{choose(PATHS)}/{predicate}"
        elif luck < 0.33:
            predicate = choose(["?p", "<a:none>"])
        if value.startswith("?") and value not in self.variables:
            self.variables.append(value)
        return f"{subject} {predicate} {value} ."

    def group(self):
        parts = [self.triple()]
        for _ in range(self.chance.randint(0, max(3 - 2 * self.depth, 1 - self.depth // 2))):
            if (luck := self.chance.random()) < 0.3:
                parts.append(self.triple())
            elif luck < 0.5:
                parts.append(self.fill(["FILTER({t})"]))
            elif luck < 0.6:
                parts.append(self.fill(["BIND({a}"]) + f" AS ?b{len(self.variables)})")
                self.variables.append(f"?b{len(self.variables)}")
            elif luck < 0.65:
                parts.append(
                    self.fill(["VALUES (?s ?count) {{ (<a:n> 1) (<a:m> UNDEF) (<a:new> 'new') }}"])
                )
            else:
                parts.append(self.fill(WRAPPERS))
                if "?k" in parts[-1]:
                    self.variables.append("?k")
        return " ".join(parts)

    def query(self):
        choose, where = self.chance.choice, self.group()
        order = choose(["", "", "ORDER BY ?x", "ORDER BY DESC(?x) LIMIT 3", "ORDER BY ?x OFFSET 1"])
        # Oxigraph aborts if it meets a cycle in its order of unlike literals.
        order = "" if any(each in where for each in ("?p ", "odd", "mixed")) else order
        if (luck := self.chance.random()) < 0.2:
            dataset = choose(["", "", "FROM <a:g1> FROM <a:g2>", "FROM <a:g2> FROM NAMED <a:g1>"])
            return f"SELECT {choose(['*', 'DISTINCT *'])} {dataset} {{ {where} }}"
        if luck < 0.23:
            terms = (choose(self.variables) for _ in range(3))
            template = "{} <a:p> {} . ?s {} 1".format(*terms)
            return f"CONSTRUCT {{ {template} }} {{ {where} }}"
        if luck < 0.27:
            return f"SELECT DISTINCT ?s {{ {where} }} ORDER BY {choose(['?count', '?text'])} ?s LIMIT 2"
        if luck < 0.55:
            head = self.fill(
                ["?s ({a} AS ?x)", "DISTINCT ({a} AS ?x)", "?s ({n} AS ?x)", "?s ({s} AS ?x)"]
            )
            return f"SELECT {head} {{ {where} }} {order}"
        key = choose(["", choose(self.variables), self.fill(["({a} AS ?key)"])])
        grouping = key and f"GROUP BY {key} {choose(['', '', 'HAVING(COUNT(*) > 1)'])}"
        column = "?key" if key.startswith("(") else key
        return f"SELECT {column} ({self.fill(AGGREGATES)} AS ?x) {{ {where} }} {grouping} {order}"
