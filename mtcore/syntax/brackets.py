"""Trees in brackets, as the Penn Treebank writes them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from mtcore.syntax.trees import Tree

MAX_DEPTH = 1000
_PIECE = re.compile(r"\(\s*([^\s()]*)|([^\s()]+)|\)")
_FUNCTION = re.compile(r"(?<=\w)[-=].+")  # As in NP-SBJ-1, but not in -LRB-.
_WRAPPERS = ("", "ROOT", "TOP")
_TRACE = "-NONE-"
_HEADED_BY = {"S": ("V", "S"), "P": ("IN", "TO", "P", "AP"), "V": ("V", "MD", "TO")}
"""By the first letter of a label: how that of its head starts. Others are headed by their like."""


def split_trees(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each tree with the number of its first line. One may run over several."""
    parts: list[str] = []
    first = depth = 0
    for number, line in enumerate(lines, 1):
        if parts or (line.strip() and not line.lstrip().startswith("#")):
            first, depth = first if parts else number, depth + line.count("(") - line.count(")")
            parts.append(line)
            if depth <= 0 or number == len(lines):
                yield first, " ".join(parts)
                parts, depth = [], 0


def read_brackets(text: str) -> tuple[Tree | None, list[str]]:
    """A tree such as `(NP (DT the) (NN house))`, and its words. `(())` is a parser's way to give none."""
    words: list[str] = []
    opened: list[tuple[str, int, list[Tree]]] = [("", 0, [])]
    for piece in _PIECE.finditer(text):
        if piece[0][0] == "(":
            if len(opened) > MAX_DEPTH:
                raise ValueError(f"brackets nest over {MAX_DEPTH:,} deep; write one in the text as -LRB-")
            opened.append((piece[1], len(words), []))
        elif len(opened) == 1:
            raise ValueError("text or a closing bracket stands outside the tree")
        elif piece[2]:
            words += [piece[2]] * (opened[-1][0] != _TRACE)
        else:
            label, start, below = opened.pop()
            if below and sum(child.end - child.start for child in below) != len(words) - start:
                raise ValueError(f"a word under {label} has no tag; write it as (TAG word)")
            if label in _WRAPPERS and len(below) == 1:
                opened[-1][2].extend(below)
            elif start < len(words):
                label = _FUNCTION.sub("", label)
                head = below[_head_place(label, [it.label for it in below])].head if below else len(words) - 1
                opened[-1][2].append(Tree(label, start, len(words), head, below))
    if len(opened) > 1:
        raise ValueError("a bracket is never closed; write a bracket of the text as -LRB-")
    if len(opened[0][2]) > 1:
        raise ValueError("two trees stand on one line; give each its own")
    return next(iter(opened[0][2]), None), words


def _head_place(label: str, children: Sequence[str]) -> int:
    for start in _HEADED_BY.get(label[:1], (label[:1],)):
        if alike := [place for place, child in enumerate(children) if child.startswith(start)]:
            # The last noun of "stock market crash", but the first phrase of "the crash, a disaster".
            return alike[-1] if start == "N" and label not in children else alike[0]
    return next((place for place, child in enumerate(children) if child[:1].isalpha()), 0)


def binary_tree(tree: Tree, word_starts: Sequence[int], token_starts: Sequence[int]) -> Tree:
    """The tree over our tokens of the same line. Each goes to the word in which it starts."""
    firsts = [0, *(bisect_left(token_starts, start) for start in word_starts[1:]), len(token_starts)]
    moved: dict[int, Tree] = {}
    for node in tree.post_order():
        start, end = firsts[node.start], firsts[node.end]
        children = [moved[id(child)] for child in node.children if id(child) in moved]
        if start < end:
            head = max(start, firsts[node.head + 1] - 1)
            moved[id(node)] = _in_steps(Tree(node.label, start, end, head, children))
    return moved[id(tree)]


def _in_steps(node: Tree) -> Tree:
    """The head takes what follows it, and then what stands before it. The steps are labelled as `VP'`."""
    if len(node.children) < 3:
        return node
    place = next(place for place, child in enumerate(node.children) if node.head < child.end)
    tree = node.children[place]
    for other in (*node.children[place + 1 :], *reversed(node.children[:place])):
        first, second = sorted((tree, other), key=lambda part: part.start)
        tree = Tree(f"{node.label}'", first.start, second.end, node.head, (first, second))
    return tree._replace(label=node.label)
