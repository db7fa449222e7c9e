"""A lesson's text and formulas as rich text. Everything of the author's is escaped, so text stays text."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from faceviz.learn.format.outline import Mistake, unknown

# Rich text. A pair is a numerator and a denominator.
Formula: TypeAlias = list[str | tuple[str, str]]

_GREEK = (
    "alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ kappa κ lambda λ mu μ nu ν xi ξ pi π "
    "rho ρ sigma σ tau τ phi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Pi Π Sigma Σ Phi Φ Psi Ψ Omega Ω"
)
_SIGNS = (
    "times × cdot · pm ± le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ sim ∼ propto ∝ to → infty ∞ sum Σ prod Π int ∫ "
    "cap ∩ cup ∪ mid | top T dots … cos cos log log exp exp min min max max"
)
_WORDS = f"{_GREEK} {_SIGNS}".split()
_COMMANDS = dict(zip(_WORDS[::2], _WORDS[1::2], strict=True)) | {"left": "", "right": ""}
_SPACES = {"quad": "&nbsp;" * 6, ",": "&thinsp;", " ": "&nbsp;"}
_MATH_TOKEN = re.compile(r"\\text\{[^{}]*\}|\\[A-Za-z]+|\\.|@[a-z][a-z0-9]*(?:_[a-z0-9]+)*|[A-Za-z]+|\s+|.", re.S)
_TEXT_TOKEN = re.compile(r"\\[@*$]|\$[^$]+\$|(?<!\w)@[a-z][a-z0-9]*(?:_[a-z0-9]+)*|\*\*|\s\*\s|[^\\$@*\s]+|.", re.S)
_UNBROKEN = re.compile(r"(?:Figure|Table|Eq\.) \d| = ")
_FIGURE = re.compile(r"[+−]?\d+(?:[.,]\d+)*[%°]?")
_DEEPEST = 8
HAT, OVERLINE = "\u0302", '<font style="text-decoration: overline">'


def rich_text(text: str, readings: Mapping[str, str], colour: str = "") -> str:
    """One paragraph as rich text, with live values in `colour`."""
    parts: list[str] = []
    opened: list[str] = []
    for token in _TEXT_TOKEN.findall(_UNBROKEN.sub(lambda match: match[0].replace(" ", "\xa0"), text)):
        if tag := {"**": "b", "*": "i"}.get(token):
            closes = opened[-1:] == [tag]
            opened = opened[:-1] if closes else [*opened, tag]
            parts.append(f"</{tag}>" if closes else f"<{tag}>")
        elif token == "$":
            raise Mistake("a $ is not closed. Close it, or write \\$ for the sign itself.")
        elif token.startswith("$"):
            inline = (
                part if isinstance(part, str) else "/".join(map(_bracketed, part))
                for part in formula(token[1:-1], readings, colour)
            )
            parts.append(f'<span style="white-space: pre">{"".join(inline)}</span>')
        elif token.startswith("@") and len(token) > 1:
            parts.append(_reading(token[1:], readings, colour))
        else:
            parts.append(html.escape(token[1:] if len(token) == 2 and token.startswith("\\") else token))
    if opened:
        raise Mistake("a * or ** is not closed. Close it, or write \\* for the sign itself.")
    return "".join(parts)


def formula(source: str, readings: Mapping[str, str], colour: str = "") -> Formula:
    parts: Formula = []
    for part in _Typesetter(source, readings, colour).atoms(0):
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        else:
            parts.append(part)
    return parts


def plain(rich: str) -> str:
    """Rich text as plain text, for a terminal or a screen reader."""
    marked = rich.replace("<sub>", "_").replace("<sup>", "^")
    marked = re.sub(f"(√?){OVERLINE}(.*?)</font>", lambda m: f"√({m[2]})" if m[1] else f"{m[2]}\u0304", marked)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", marked)).split())


class _Typesetter:
    def __init__(self, source: str, readings: Mapping[str, str], colour: str) -> None:
        self._tokens = _MATH_TOKEN.findall(source.strip())[::-1]
        self._readings, self._colour = readings, colour

    def atoms(self, depth: int) -> Iterator[str | tuple[str, str]]:
        """The atoms up to the end of the formula, or inside braces up to the closing one."""
        while self._tokens:
            token = self._tokens.pop()
            if token == "}" and depth:
                return
            if token == "\\frac" and not depth:
                yield self._argument(depth), self._argument(depth)
            else:
                yield self._atom(token, depth)
        if depth:
            raise Mistake("a { is not closed. Add the }.")

    def _argument(self, depth: int) -> str:
        while self._tokens and self._tokens[-1].isspace():
            self._tokens.pop()
        if not self._tokens:
            raise Mistake("the formula ends too early. \\frac takes two groups in braces, and _, ^ or \\hat one.")
        return self._atom(self._tokens.pop(), depth + 1)

    def _atom(self, token: str, depth: int) -> str:
        if depth > _DEEPEST:
            raise Mistake("the formula is nested too deeply. Simplify it.")
        if token == "{":
            return "".join(map(str, self.atoms(depth + 1)))
        if token == "}":
            raise Mistake("a } closes nothing. Remove it.")
        if token == "\\frac":
            raise Mistake("\\frac cannot stand inside braces or another fraction. Write a / there.")
        if tag := {"_": "sub", "^": "sup"}.get(token):
            return f"<{tag}>{self._argument(depth)}</{tag}>"
        if dress := _DRESSES.get(token):
            return dress(self._argument(depth))
        if token.startswith("@") and len(token) > 1:
            return _reading(token[1:], self._readings, self._colour)
        if token.startswith("\\text{"):
            return html.escape(token[6:-1])
        if token.startswith("\\"):
            name = token[1:]
            if name in _SPACES:
                return _SPACES[name]
            if name.isalpha() and name not in _COMMANDS:
                known = [*_DRESSES, *(f"\\{each}" for each in (*_COMMANDS, "frac", "quad", "text"))]
                raise unknown("command", token, known)
            token = _COMMANDS.get(name, name)
        is_variable = len(token) == 1 and ((token.isascii() and token.isalpha()) or "α" <= token <= "ω")
        return f"<i>{token}</i>" if is_variable else html.escape(token.replace("-", "−"))


def _hatted(rich: str) -> str:
    """The hat goes on the middle letter."""
    letters = [found.end() for found in re.finditer(r"<[^>]*>|&#?\w+;|(\w)", rich) if found[1]]
    if not letters:
        raise Mistake("\\hat has no letter to stand on. Write one, as in \\hat{x}.")
    middle = letters[(len(letters) - 1) // 2]
    return rich[:middle] + HAT + rich[middle:]


def _upright(rich: str) -> str:
    return re.sub("</?i>", "", rich)


def calligraphic(rich: str) -> str:
    def script(found: re.Match[str]) -> str:
        try:
            return unicodedata.lookup(f"MATHEMATICAL SCRIPT CAPITAL {found[1]}") if found[1] else found[0]
        except KeyError:  # Eight of them were in Unicode before the rest.
            return unicodedata.lookup(f"SCRIPT CAPITAL {found[1]}")

    return re.sub(r"<[^>]*>|&#?\w+;|([A-Z])", script, _upright(rich))


_DRESSES: dict[str, Callable[[str], str]] = {
    "\\hat": _hatted,
    "\\bar": lambda rich: f"{OVERLINE}{rich}</font>",
    "\\sqrt": lambda rich: f"√{OVERLINE}{rich}</font>",
    "\\mathbf": lambda rich: f"<b>{_upright(rich)}</b>",
    "\\mathcal": calligraphic,
}


def _reading(name: str, readings: Mapping[str, str], colour: str) -> str:
    if name not in readings:
        raise unknown("control or number", f"@{name}", [f"@{known}" for known in readings])
    style = f' style="color: {colour}"' if colour else ""
    if readings[name].endswith("."):  # Of a sentence, only the figures stand out.
        return _FIGURE.sub(rf"<b{style}>\g<0></b>", html.escape(readings[name], quote=False))
    return f"<b{style}>{html.escape(readings[name])}</b>"


def _bracketed(side: str) -> str:
    return f"({side})" if " " in plain(side) else side
