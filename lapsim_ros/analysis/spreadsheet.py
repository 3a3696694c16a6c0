"""Which text a spreadsheet would take for a formula, a number, a date or a truth value."""

import re

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
# A leading ' is guarded too, so that taking one off always gives the text back.
_FORMULA = re.compile(r"\s*[-=+@'\uff0d\uff1d\uff0b\uff20]")
_CONSTANT = re.compile(r"true|false|#(n/a|name\?|(null|div/0|value|ref|num)!)", re.IGNORECASE)
# All that may stand between the digits of a number, an amount, a date or a time.
_NOTATION = re.compile(
    rf"(?<=[\d.])e(?=[-+]?\d)|(?<=\d)t(?=\d+:)|{_MONTH}"
    r"|(?<=\d)(?:\s*[ap]m|\s+[ap])$|[-+\s.,:/%()$€£¥]",
    re.IGNORECASE,
)


def is_evaluated(text: str) -> bool:
    """Tell whether a CSV cell with this text would not stay text."""
    whole = text.strip()
    return bool(
        _FORMULA.match(text) or _CONSTANT.fullmatch(whole) or _NOTATION.sub("", whole).isdecimal()
    )


def as_text(text: str) -> str:
    """Guard free text that a spreadsheet would otherwise evaluate."""
    return f"'{text}" if is_evaluated(text) else text


def unguarded(cell: str) -> str:
    """Undo `as_text`. A name such as 't Hooft keeps its apostrophe."""
    return cell[1:] if as_text(cell[1:]) == cell else cell
