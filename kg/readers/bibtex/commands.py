"""Reads the LaTeX commands that a `@preamble` defines, and expands them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from kg.clean.latex import is_known_command
from kg.readers.bibtex.syntax import MAX_EXPANSION, MAX_MACRO_DEPTH, ExpansionError

BRACED = r"\{((?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+)\}"
DEFINITION = re.compile(
    r"\\(?:(?:new|renew|provide|DeclareRobust)[cC]ommand\*?|[gex]?def)\s*+\{?\s*+\\([a-zA-Z]++)"
    rf"\s*+\}}?\s*+(?:\[(\d)\]|(?:#(\d))++)?\s*+{BRACED}"
)
# TeX swallows the space after a command, but nobody means "\me and" to read "Varnholtand".
USE = re.compile(r"\\(?:([a-zA-Z]+)|.)")
ARGUMENT = re.compile(rf"\s*+(?:{BRACED}|([^\\{{}}]))")
PARAMETER = re.compile(r"#([1-9])")


class Command(NamedTuple):
    argument_count: int
    body: str


Lookup = Callable[[str], Command | None]


def defined_in(preamble: str) -> dict[str, Command]:
    """Gives the commands of a preamble that stand for text, and not for TeX's typesetting."""
    commands = {
        name: Command(int(latex_count or tex_count or 0), body)
        for name, latex_count, tex_count, body in DEFINITION.findall(preamble)
    }
    return {
        name: command
        for name, command in commands.items()
        if all(
            not used or used in commands or is_known_command(used)
            for used in USE.findall(command.body)
        )
    }


def expand(text: str, lookup: Lookup) -> str:
    """Gives the text with each command that `lookup` knows replaced by what it stands for."""
    for _ in range(MAX_MACRO_DEPTH):
        expanded = _expand_once(text, lookup)
        if expanded == text:
            return text
        text = expanded
    raise ExpansionError("a command of the @preamble is defined in terms of itself; correct it")


def _expand_once(text: str, lookup: Lookup) -> str:
    """Replaces each known command by its body with the arguments filled in, without recursing."""
    pieces, read_to, size = [], 0, 0
    for use in USE.finditer(text):
        if use.start() < read_to or not (command := use[1] and lookup(use[1])):
            continue
        before, read_to = text[read_to : use.start()], use.end()
        arguments: list[str] = []
        while len(arguments) < command.argument_count and (match := ARGUMENT.match(text, read_to)):
            arguments.append(match[1] or match[2] or "")
            read_to = match.end()
        pieces.append(before)
        for index, piece in enumerate(PARAMETER.split(command.body)):
            if index % 2 == 1:  # `split` puts each parameter's number between the texts around it.
                number = int(piece)
                piece = arguments[number - 1] if number <= len(arguments) else ""
            pieces.append(piece)
            size += len(piece)
            if size > MAX_EXPANSION:
                raise ExpansionError(f"a command expands to over {MAX_EXPANSION:,} characters")
    return "".join([*pieces, text[read_to:]])
