"""Seeded damage to valid files. MT_WORKBENCH_FUZZ=N makes the tests that use it N times as long."""

import io
import json
import os
import re
import zipfile
from random import Random

SCALE = int(os.environ.get("MT_WORKBENCH_FUZZ", "1"))

_PIECE = re.compile(rb"\w+|\s|[^\w\s]")
_WORDS = """0 -1 1.5 1e999 -1e308 1e308 nan None null true missing 2147483648 ٣ ² é 🙂 ▁ ſ İ 2027-13-01
    " ' \\ , ; | ||| + = : # & * ! ? % - -- _ . / < > ( ) [ ] { } @@ <v> </v> <1> </1> <2/>
    &amp; &#0; &#xD800; &nbsp; \\ud800 \\u0000 \\UFFFFFFFF _xD83D_ <!-- <![CDATA[ *a &a !!int"""
_BLANKS = ["", " ", "\t", "\n", "\n\n", "\r", "\0", "\x1b", "\u2028", "\ufeff"]
_TEXTS = [*_WORDS.split(), *_BLANKS, "9" * 30, "9" * 5000, "x" * 300]
_VALUES = [
    *(None, True, 0, -1, 3, 2**31, 2**70, 0.5, 1e308, float("nan"), [], {}, [None], [[]], [{}], [[2, 1]]),
    *({"a": 1}, "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59.999999Z", "withdrawn", "draft", "study"),
]


def mutants(content, count):
    """`count` for each SCALE. The same content always gives the same ones."""
    random = Random(content)
    for _ in range(count * SCALE):
        yield mutated(content, random)


def mutated(content, random):
    if content.startswith(b"PK") and random.random() < 0.8:
        return _in_archive(content, random)
    for _ in range(random.choice((1, 1, 1, 2, 4))):
        is_json = content.startswith((b"{", b"[")) and random.random() < 0.8
        content = (is_json and _in_json(content, random)) or _in_bytes(content, random)
    return content


def _in_bytes(content, random):
    if not content:
        return content
    at, chance = random.randrange(len(content)), random.random()
    if chance < 0.05:
        return content[:at]
    if chance < 0.15:
        return content[:at] + random.randbytes(1) + content[at + 1 :]
    parts = content.splitlines(keepends=True) if chance < 0.35 else _PIECE.findall(content)
    at, other, text = random.randrange(len(parts)), random.choice(parts), random.choice(_TEXTS).encode()
    parts[at : at + 1] = random.choice(([], [other], [text], [text], [text, parts[at]], [other, parts[at]]))
    return b"".join(parts)


def _in_json(content, random):
    """It stays JSON, so that the damage gets past the parser."""
    try:
        lines = [json.loads(line) for line in content.splitlines()]
    except ValueError:
        return None
    holder, key = lines, random.randrange(len(lines))
    while (
        isinstance(inner := holder[key], dict | list) and inner and (holder is lines or random.random() < 0.8)
    ):
        keys = list(inner) if isinstance(inner, dict) else range(len(inner))
        weights = [1 + 3 * isinstance(inner[it], dict | list) for it in keys]
        holder, [key] = inner, random.choices(keys, weights)
    others = list(holder.values() if isinstance(holder, dict) else holder)
    if random.random() < 0.2:
        del holder[key]
    else:
        holder[key] = random.choice(random.choice((_VALUES, _VALUES, _TEXTS, others)))
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def _in_archive(content, random):
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w") as new:
        names = old.namelist()
        [victim] = random.choices(names, [1 + 9 * ("sheet" in it or "Strings" in it) for it in names])
        for name in names:
            new.writestr(name, _in_bytes(old.read(name), random) if name == victim else old.read(name))
    return changed.getvalue()
