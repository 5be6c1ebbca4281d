"""A cell's value as Excel displays it: 0.125 with the format `0.0%` is 12.5%."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm|e[-+]|y+|m+|d+|h+|s+|.', re.IGNORECASE)
_CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)]")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISONS |= {"=": operator.eq, "<>": operator.ne}
_DIGITS = {"0", "#", "?"}
# The built-in dates follow the reader's region, so they are written in the order that all can read.
_REGIONAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_DATE_CODES = {"yyyy": "%Y", "yyy": "%Y", "yy": "%y", "y": "%y", "mmmm": "%B", "mmm": "%b"}
_DATE_CODES |= {"mmmmm": "%b", "mm": "%m", "dddd": "%A", "ddd": "%a", "dd": "%d", "ss": "%S"}
_DATE_CODES |= {"am/pm": "%p", "hh": "%H"}


def displayed(value: object, code: str) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, _sections(code))
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            clock = f"{'-' * (value < timedelta())}{minutes // 60}:{minutes % 60:02}"
            return f"{clock}:{seconds:02}" if "s" in code.lower() else clock
        case date() | time():
            return _moment(value, _sections(_REGIONAL.get(code, code))[0])
    return str(value)


@lru_cache(maxsize=1000)
def _sections(code: str) -> list[list[str]]:
    """The tokens for a positive number, then any for a negative one and for zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections[:3]


def _literal(token: str) -> str:
    if token.startswith("["):  # A colour, a condition, or a currency with its region.
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": " "}.get(token[0], token)


def _moment(value: date | time, tokens: list[str]) -> str:
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    codes = [token.lower() for token in tokens]
    units = [(place, code[0]) for place, code in enumerate(codes) if code[0] in "ymdhs"]
    parts = []
    for place, code in enumerate(codes):
        pattern = _DATE_CODES.get(code * 2 if code in {"m", "d", "h", "s"} else code)
        if code in {"m", "mm"}:  # Minutes after hours or before seconds, and else the month.
            before = [unit for other, unit in units if other < place][-1:]
            after = [unit for other, unit in units if other > place][:1]
            pattern = "%M" if before == ["h"] or after == ["s"] else pattern
        elif pattern == "%H" and "am/pm" in codes:
            pattern = "%I"
        text = value.strftime(pattern) if pattern else _literal(tokens[place]).replace("@", "")
        parts.append(text.removeprefix("0") if pattern and len(code) == 1 else text)
    return "".join(parts)


def _number(value: float, sections: list[list[str]]) -> str:
    tokens, sign = _choose(value, sections)
    general = f"{abs(value):.15g}"
    places = [place for place, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        parts = (general if t.lower() in {"general", "@"} else _literal(t) for t in tokens)
        return sign + "".join(parts) if tokens else ""
    first, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    number = Decimal(general) * 100 ** tokens.count("%")
    while tokens[end : end + 1] == [","]:  # Each comma after the digits divides by a thousand.
        number, tokens = number / 1000, tokens[:end] + tokens[end + 1 :]
    before, after = ("".join(map(_literal, each)) for each in (tokens[:first], tokens[end:]))
    if "/" in tokens and "?" in tokens:
        whole, part = divmod(Fraction(number).limit_denominator(999), 1)
        return sign + before + (" ".join(str(each) for each in (whole, part) if each) or "0")
    return sign + before + _digits(number, tokens[first:end]) + after


def _choose(value: float, sections: list[list[str]]) -> tuple[list[str], str]:
    """The section that applies, and the minus sign unless that section is for negatives."""
    sign = "-" * (value < 0)
    conditions = [_CONDITION.search("".join(section)) for section in sections]
    if any(conditions):
        for section, test in zip(sections, conditions, strict=True):
            if not test or _COMPARISONS.get(test[1], operator.eq)(value, float(test[2])):
                return section, "" if "-" in section else sign
        return ["general"], sign
    if value < 0 and len(sections) > 1:
        is_marked = any(set(_literal(token)) & set("-(−") for token in sections[1])
        return sections[1], "" if is_marked else sign  # Red alone doesn't survive as text.
    return sections[2 if value == 0 and len(sections) > 2 else 0], sign


def _digits(number: Decimal, tokens: list[str]) -> str:
    pattern = "".join(token for token in tokens if token[0] not in '"\\').lower()
    whole, _, fraction = pattern.partition("e")[0].partition(".")
    places = sum(map(fraction.count, _DIGITS))
    if "e" in pattern:
        return f"{float(number):.{places}E}"
    with localcontext(rounding=ROUND_HALF_UP):
        digits, _, decimals = f"{number:.{places}f}".partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    if "," in whole:
        text = f"{int(digits):,}"
    else:  # Digits fill the places from the right, around any literals, as in 000-0000.
        text, digits = "", digits.lstrip("0").zfill(whole.count("0"))
        for token in reversed(tokens[: tokens.index(".")] if "." in tokens else tokens):
            is_place = token in _DIGITS
            text = (digits[-1:] if is_place else _literal(token)) + text
            digits = digits[:-1] if is_place else digits
        text = digits + text
    return f"{text}.{decimals}" if decimals else text
