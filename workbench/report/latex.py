"""A document as LaTeX with booktabs, for pdfLaTeX, XeLaTeX and LuaLaTeX alike.

Each run of another script is wrapped in a macro. The Unicode engines set it in the first installed font
that has the script; pdfLaTeX, which has none, prints the code points that it lacks.
"""

import unicodedata
from collections.abc import Iterator

import regex

from mtcore.base.terminal import printable
from workbench.report.charts import levels
from workbench.report.document import Cell, Document, Table

_LINE = 104  # Characters of small type across the page
_LONGEST_TABULAR = 40
_SIGNS = {sign: rf"\{sign}" for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "|": r"\textbar{}\allowbreak{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",  # After a row's end, these two would be taken for its arguments.
    "*": "{*}",
}
_ESCAPES = str.maketrans(_SIGNS)
_LIGATURE = regex.compile(r"([-,])(?=\1)")
_INSIDE_LONG_WORD = regex.compile(r"[!-~]{40}\K(?=[!-~])")  # An address would run off the page.

_CJK = ("Noto Serif CJK SC", "Noto Sans CJK SC", "Songti SC", "SimSun", "FandolSong-Regular.otf")
_FONTS = {
    "Han": _CJK,
    "Hangul": ("Noto Serif CJK KR", "Noto Sans CJK KR", "Apple SD Gothic Neo", "Malgun Gothic"),
    "Arabic": ("Noto Naskh Arabic", "Amiri", "Geeza Pro"),
    "Extended": ("Noto Serif",),
    "Symbol": (),
} | {
    script: (f"Noto Serif {script}", f"Noto Sans {script}")
    for script in "Hebrew Armenian Georgian Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada "  # noqa: SIM905
    "Malayalam Sinhala Thai Lao Khmer Myanmar Tibetan Ethiopic".split()
}
_LAST_RESORTS = ("DejaVu Sans", "FreeSerif", "Arial Unicode MS", "Arial")
_RIGHT_TO_LEFT = ("Arabic", "Hebrew")
_UNSPACED = ("Han", "Thai", "Lao", "Khmer", "Myanmar")
_LATIN_MODERN = r"\x00-ķĹ-ňŊ-ťŨ-ž–—‘’‚“”„…€"
_NOT_IN_PDFLATEX = regex.compile(f"[^{_LATIN_MODERN}]|[ĦħĿŀ]")
_LETTERS = {script: rf"\p{{{script}}}" for script in _FONTS} | {
    "Han": r"\p{Han}\u3000-\u30ff\uff00-\uffef",
    "Arabic": r"\p{Script_Extensions=Arabic}",
    "Extended": rf"[\p{{Latin}}\p{{Cyrillic}}\p{{Greek}}--{_LATIN_MODERN}]",
}
_RUNS = regex.compile(
    "|".join(
        rf"(?P<{script}>[{letters}](?:[ ,.:;'-]*[{letters}]|[\p{{M}}\u200c\u200d])*)"
        for script, letters in _LETTERS.items()
        if script != "Symbol"
    )
    + rf"|(?P<Symbol>[^{_LATIN_MODERN}])",
    regex.VERSION1,
)

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=18mm]{geometry}
\usepackage{iftex,array,booktabs,longtable}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
  \newcommand\fallback[1]{\DeclareUnicodeCharacter{#1}{{\tiny[U+#1]}\allowbreak}}
  \newcommand\scriptfonts[3]{}
  \newcommand\rtl[1]{#1}
\else
  \usepackage{fontspec}
  \newcommand\fallback[1]{}
  \makeatletter
  \newcommand\scriptfonts[3]{\@for\candidate:=#3\do{\ifcsname font#1\endcsname\else
    \expandafter\IfFontExistsTF\expandafter{\candidate}{%
      \edef\next{\noexpand\newfontfamily\expandafter\noexpand\csname font#1\endcsname{\candidate}[#2]}%
      \next}{}\fi}}
  \makeatother
  \ifXeTeX \TeXXeTstate=1 \newcommand\rtl[1]{\beginR#1\endR}\else\newcommand\rtl[1]{{\textdir TRT#1}}\fi
\fi
\newcommand\script[2]{\leavevmode{\csname font#1\endcsname#2}}
\newcommand\ci[1]{{\scriptsize#1}}
\setlength\parindent{0pt}\setlength\parskip{1ex}\setlength\tabcolsep{4pt}\setlength\LTleft{0pt}"""


def render(document: Document) -> bytes:
    body = "\n".join(_body(document))
    lines = [_PREAMBLE]
    for script, fonts in _FONTS.items():
        if rf"\script{{{script}}}" in body:
            options = "" if script in ("Han", "Extended", "Symbol") else f"Script={script}"
            lines.append(rf"\scriptfonts{{{script}}}{{{options}}}{{{','.join((*fonts, *_LAST_RESORTS))}}}")
    lines += [rf"\fallback{{{ord(sign):04X}}}" for sign in sorted(set(_NOT_IN_PDFLATEX.findall(body)))]
    return "\n".join([*lines, r"\begin{document}", body, r"\end{document}", ""]).encode()


def _body(document: Document) -> Iterator[str]:
    yield rf"{{\LARGE\bfseries {_escape(document.title)}\par}}"
    yield f"{_escape(document.subtitle)}\n"
    for section in document.sections:
        yield rf"\section*{{{_escape(section.title)}}}"
        yield from (f"{_escape(note)}\n" for note in section.notes)
        for table in section.tables():
            yield rf"\subsection*{{{_escape(table.title)}}}"
            for page in table.pages(table.squeeze(_widths(table), _LINE), _LINE):
                yield from _tabular(page)
            if table.note:
                yield rf"{{\footnotesize {_escape(table.note)}\par}}"


def _widths(table: Table) -> list[int]:
    """In characters, with the gap."""

    def width(text: str) -> int:
        return len(text) + sum(sign.isupper() for sign in text) // 2 + sum(sign > "\u2e7f" for sign in text)

    return [
        2 + max(width(heading), *(width(cell.text) + len(cell.interval) * 3 // 4 for cell in cells))
        for heading, *cells in zip(table.header, *table.rows, strict=True)
    ]


def _tabular(table: Table) -> Iterator[str]:
    kinds, headings = [], []
    columns = [[_escape(text) for text in table.row_labels()]]
    widths = _widths(table)
    for at, width in enumerate(table.squeeze(widths, _LINE)):
        cells: list[Cell] = [row[at] for row in table.rows]
        heading = _escape(table.header[at])
        if at:
            columns.append([_escape(cell.text) for cell in cells])
        if any(cell.interval for cell in cells):
            columns.append([rf"\ci{{{cell.interval}}}" if cell.interval else "" for cell in cells])
            kinds.append(r"r@{\,}l")
            heading = rf"\multicolumn{{2}}{{c}}{{{heading}}}"
        elif width < widths[at]:
            kinds.append(rf">{{\raggedright\arraybackslash}}p{{{(width - 2) / _LINE:.2f}\linewidth}}")
        else:
            kinds.append("l" if at < table.labels else "r")
        headings.append(heading)
    if table.plot == "lines":
        columns.append(["".join(map(_bar, levels(row[table.labels :]))) for row in table.rows])
        kinds.append("l")
        headings.append("")
    long = len(table.rows) > _LONGEST_TABULAR or any("p{" in kind for kind in kinds)
    environment = "longtable" if long else "tabular"
    yield rf"{{\small\begin{{{environment}}}{{{''.join(kinds)}}}"
    yield from (r"\toprule", " & ".join(headings) + r" \\", r"\midrule" + r"\endhead" * long)
    yield from (" & ".join(cells) + r" \\" for cells in zip(*columns, strict=True))
    yield from (r"\bottomrule", rf"\end{{{environment}}}\par}}")


def _bar(level: int | None) -> str:
    return rf"\rule{{2pt}}{{{level or 0}pt}}\kern1pt"


def _escape(text: str) -> str:
    pieces = _INSIDE_LONG_WORD.split(printable(unicodedata.normalize("NFC", text)))
    # An apostrophe may lie inside a run, so it is escaped only once the runs are found.
    return r"\allowbreak{}".join(map(_escape_piece, pieces)).replace("'", r"\textquotesingle{}")


def _escape_piece(text: str) -> str:
    def wrapped(run: regex.Match[str]) -> str:
        script, letters = run.lastgroup, run[0]
        if script in _UNSPACED:
            letters = regex.sub(r"\X{6}(?=\w)", r"\g<0>\\allowbreak{}", letters)
        if script in _RIGHT_TO_LEFT:
            letters = rf"\rtl{{{letters}}}"
        return rf"\script{{{script}}}{{{letters}}}"

    text = _LIGATURE.sub(r"\1\\/", text.translate(_ESCAPES))
    return text if text.isascii() else _RUNS.sub(wrapped, text)
