"""Small files that would take gigabytes are refused, in a process that may take one."""

import gzip
import io
import re
import subprocess
import sys
import zipfile

from tests.workbench.specimens import workbook

RUN_ALL = """
import resource, sys
from workbench.cli import main

resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for name in sys.argv[1:]:
    given = ["--source", "source.de", "--taxonomy"] * name.endswith(".yaml")
    sys.argv = ["workbench", "new" if given else "import", "s.db", "--lang", "de-en", *given, name]
    try:
        main()
    except SystemExit:
        pass
"""


def packed(piece, millions, before=b"", after=b""):
    """The members of a gzip file follow one another."""
    return gzip.compress(before) + gzip.compress(piece * 10**6, 1) * millions + gzip.compress(after)


def changed_workbook(pattern, replacement):
    changed, original = io.BytesIO(), io.BytesIO(workbook([["source", "mt"], ["Ja", "Yes"]]))
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return changed.getvalue()


def tmx(text, entities=""):
    unit = f'<tu><tuv xml:lang="de"><seg>{text}</seg></tuv><tuv xml:lang="en"><seg>x</seg></tuv></tu>'
    return f"<!DOCTYPE tmx [{entities}]><tmx><body>{unit}</body></tmx>"


def bombs():
    laughs = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    aliases = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    wide_row = b'<row><c r="XFD2"><v>1</v></c></row>'
    team = "+".join(map(str, range(50_000)))
    return {
        "bytes.gz": (packed(b"a", 2000), "over 500 MB when unpacked"),
        "lines.gz": (packed(b"\n", 50), "over 2,000,000 lines"),
        "cells.csv.gz": (packed(b"," * 11 + b"\n", 1, b"source,mt\n"), "over 10,000,000 cells"),
        "tags.gz": (packed(b"<a/>", 11, b"<tmx>", b"</tmx>"), "over 10,000,000 tags"),
        "values.gz": (packed(b"{},", 20, b'[{"src": "a"},', b"{}]"), "over 10,000,000 values"),
        "line.txt": ("a" * 1_000_001, "over 1,000,000 bytes"),
        "segment.csv": (f"source,mt\nJa,{'a' * 100_001}", "line 2: a segment of over 100,000 characters"),
        "segment.jsonl": ([{"segment": 1, "source": "a" * 100_001}], "over 100,000 characters"),
        "columns.json": ([{"src": "a", f"key {n}": 1} for n in range(20_000)], "over 1,000 columns"),
        "deep.json": ('{"src": ' + "[" * 10**5 + "]" * 10**5 + "}", "recursion limit"),
        "deep.tmx": (tmx("<hi>" * 100 + "</hi>" * 100), "more than 100 deep"),
        "deeper.tmx": (tmx("<hi>" * 10**5 + "</hi>" * 10**5), "depth"),
        "laughs.tmx": (tmx("&e10;", laughs), "amplification"),
        "echo.tmx": (tmx("&e;" * 10**5, f'<!ENTITY e "{"a" * 10**5}">'), "amplification"),
        "far.xlsx": (changed_workbook(b'<row r="2"', b'<row r="2000000000"'), "over 1,048,576 rows"),
        "wide.xlsx": (changed_workbook(b"</sheetData>", wide_row * 10**5 + b"</sheetData>"), "cells"),
        "team.csv": (
            f"srcIndex,judgeId,system1Id,system1rank,system2Id,system2rank\n1,j,{team},1,x,2",
            "over 100 systems",
        ),
        "aliases.yaml": (aliases, "with its aliases, 100,000 values"),
        "circle.yaml": ("categories: &a [*a]", "with its aliases"),
        "deep.yaml": ("[" * 10**5, "over 100 levels"),
        "long.yaml": (packed(b"\n", 2000), "over 1 MB"),
    }


def test_input_past_a_limit_is_refused(workbench, write, tmp_path):
    cases = {write(name, content): cause for name, (content, cause) in bombs().items()}
    done = subprocess.run([sys.executable, "-c", RUN_ALL, *cases], capture_output=True, text=True)
    said = [line for line in done.stderr.splitlines() if not line.endswith("...")]
    assert done.returncode == 0 and len(said) == len(cases), done.stderr
    for (name, cause), line in zip(cases.items(), said, strict=True):
        assert line.startswith(f"workbench: {name}") and cause in line
    assert not (tmp_path / "s.db").exists()
