"""Changes to a graph's text that mostly keep it readable, so that they reach the rules behind the parser."""

import re

NUMBERS = [
    *(0, 0, 1, 1, 2, 3, 4, 5, 7, -1, -1, -2, -3, -5, 64, 65, 257, 70_000),
    *(2**31 - 1, 2**31 - 1, -(2**31), 2**32 - 1, 2**63 - 1, -(2**63), 2**64),
    *("0.5", "-0.0", "1e30", "1e999", "1e-320", "inf", "nan"),
]
SCRAPS = [*'{}{}<>[]()""\':,;=#@?\\\t\r\n\n ', "//", "->", "=>", "{}", "[]", '""', "é", "😀", "\udce9", "\ufeff", "\0"]

_NUMBER = r"(?<![\w@.\\])-?\d+(?:\.\d*)?"
_NAME = r'(?<=")[\w:/^.]+(?=")|@\d+|(?<=[(, ])\w+(?=[,)])'
_OPERATOR = r'(?:(?<=type: ")|(?<=op: ")|(?<== ))[A-Za-z][\w:.]+'
_WORD = r"\b[A-Za-z_]\w*"
_CONSTANT = r"\b[A-Z][A-Z_0-9]+\b|\b\w+_type\b(?!:)|\btrue\b|\bfalse\b|\b(?:float|int|bool)\d*\b"
_LINE = r".+\n?"
_ELEMENT = r", ?[\w@?.-]+|\b\w+: (?:[\w.-]+|\"[^\"\n]*\") ?"
_GROUP = r"\w* ?\{[^{}]*\}|\[[^\[\]]*\]"
_CONTENT = r"(?<=[\[{(])[^\[\]{}()]*(?=[\]})])"


def mutate(rng, text, donor):
    """One change. `donor` is another text of the same language, which lends operators, words and lines."""

    def pick(pattern, source):
        matches = list(re.finditer(pattern, source))
        return rng.choice(matches) if matches else re.match("", source)

    def borrow(pattern):
        return pick(pattern, rng.choice([text, donor]))[0]

    def rework(pattern, old):
        return rng.choice(["", "", old * 2, borrow(pattern), old + borrow(pattern)])

    changes = [
        (7, _NUMBER, lambda pattern, old: str(rng.choice(NUMBERS))),
        (2, _NAME, lambda pattern, old: rng.choice([pick(pattern, text)[0]] * 5 + [""])),
        (3, _OPERATOR, lambda pattern, old: pick(pattern, donor)[0]),
        (1, _WORD, lambda pattern, old: borrow(pattern)),
        (2, _CONSTANT, lambda pattern, old: borrow(pattern)),
        (2, _LINE, rework),
        (4, _ELEMENT, rework),
        (2, _GROUP, rework),
        (1, _CONTENT, rework),
        (2, r"(?s).", lambda pattern, old: rng.choice(["", old]) + rng.choice(["", *SCRAPS])),
    ]
    ((_, pattern, change),) = rng.choices(changes, [weight for weight, _, _ in changes])
    match = pick(pattern, text)
    return text[: match.start()] + change(pattern, match[0]) + text[match.end() :] if match[0] else text
