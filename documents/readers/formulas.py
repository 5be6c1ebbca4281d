"""Equations on one line, as people type them: `(x^2)/(2!)`."""

from documents.readers.inline import grouped
from documents.readers.office import Element, attribute, tag

# How each MathML element writes its children. The others only put them in a row.
_LAYOUTS = {"mfrac": "{}/{}", "msup": "{}^{}", "msub": "{}_{}", "msubsup": "{}_{}^{}"}
_LAYOUTS |= {"mover": "{}^{}", "munder": "{}_{}", "munderover": "{}_{}^{}", "mroot": "{}^(1/{})"}
_SEPARATORS = {"mtable": "; ", "mtr": ", "}
MATHML = {*_LAYOUTS, *_SEPARATORS, "math", "mrow", "mstyle", "msqrt", "mtd", "mi", "mn", "mo"}
MATHML |= {"mtext", "semantics"}
# Office's elements that have the same children in the same order.
_AS_MATHML = {"f": "mfrac", "sSup": "msup", "sSub": "msub", "sSubSup": "msubsup", "m": "mtable"}
_AS_MATHML |= {"limLow": "munder", "limUpp": "mover", "eqArr": "mtable", "mr": "mtr"}


def of_mathml(name: str, children: list[str]) -> str:
    if (layout := _LAYOUTS.get(name)) and layout.count("{}") == len(children):
        text = layout.format(*map(grouped, children))
        return f" {text} " if name == "mfrac" else f"{text} "  # Or x^2 y would read as x^2y.
    text = _SEPARATORS.get(name, "").join(children)
    return f"√{grouped(text)} " if name == "msqrt" else text


def of_office(element: Element) -> str:
    name = tag(element)
    if name == "t":
        return element.text or ""
    parts = [of_office(child) for child in element.iterchildren("*") if tag(child)[-2:] != "Pr"]

    def option(key: str, default: str) -> str:
        return attribute(element.find(f"{{*}}{name}Pr/{{*}}{key}"), default=default)

    match name, parts:
        case "d", _:
            inside = option("sepChr", "|").join(map(str.strip, parts))
            return option("begChr", "(") + inside + option("endChr", ")")
        case "f", [top, bottom] if option("type", "") == "noBar":
            return f"{top} choose {bottom}"
        case "rad", [degree, body] if degree:
            return of_mathml("mroot", [body, degree])
        case "rad", _:
            return of_mathml("msqrt", parts)
        case "nary", [lower, upper, body]:
            bounds = (mark + grouped(text) for mark, text in (("_", lower), ("^", upper)) if text)
            return f"{option('chr', '∫')}{''.join(bounds)} {body}"
        case "sPre", [lower, upper, body]:
            return f"_{grouped(lower)}^{grouped(upper)} {body}"
        case "func", [function, argument]:
            return f" {function.strip()} {grouped(argument)} "
        case "acc" | "bar", [body]:
            return grouped(body) + option("chr", "\u0302" if name == "acc" else "\u0305")
    return of_mathml(_AS_MATHML.get(name, "mrow"), parts)
