"""Binary constituent trees from dependencies: a head takes its dependents one at a time, from the inside out.

Each step is labelled by what has been built so far, so `N'` still lacks its determiner, a `VP` its subject,
and `NP+` ends in a comma or a conjunction. The relations are those of UD, ClearNLP and TIGER.
"""

from collections.abc import Sequence

from mtcore.syntax.dependencies import ROOT, Parse, Role
from mtcore.syntax.trees import Tree

_PHRASES = {"ADP": "PP", "ADJ": "ADJP", "ADV": "ADVP", "SCONJ": "SBAR", "VERB": "VP", "AUX": "VP"}
_PHRASES |= dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM", "SYM", "X"), "N'")
_SUBJECTS = {"nsubj", "nsubjpass", "csubj", "csubjpass", "expl", "sb", "ep"}
_DETERMINERS = {"det", "poss", "predet"}
_SUBORDINATORS = {"mark", "cp"}
_RELATIVES = {"relcl", "rc"}
_INSIDE_A_PHRASE = {
    "compound",
    "amod",
    "nummod",
    "nmod",
    "flat",
    "aux",
    "auxpass",
    "cop",
    "poss",
    "pnc",
    "nk",
}
_MAX_TAGS = 80


def has_few_tags(roles: Sequence[Role]) -> bool:
    """Whether the treebank's own tags can serve as labels. Those that spell out morphology are too many."""
    return 1 < len({role.tag for role in roles}) <= _MAX_TAGS


def build_tree(parse: Parse, *, fine_tags: bool) -> Tree:
    """`fine_tags` labels words with the treebank's own tags in place of the universal classes."""
    heads = _projective(parse.heads)
    dependents: list[list[int]] = [[] for _ in heads]
    for word, head in enumerate(heads):
        if head != ROOT:
            dependents[head].append(word)
    order = [heads.index(ROOT)]
    for word in order:
        order += dependents[word]
    trees: dict[int, Tree] = {}
    for word in reversed(order):
        role = parse.roles[word]
        leaf = Tree(role.tag if fine_tags else role.word_class, word, word + 1, word)
        trees[word] = _phrase(leaf, _in_order(word, dependents[word], parse.roles), trees, parse.roles)
    return trees[order[0]]


def _projective(original: Sequence[int]) -> list[int]:
    """One root, and each arc that crosses another moved up until it does not."""
    root = original.index(ROOT)
    heads = [root if head == ROOT and word != root else head for word, head in enumerate(original)]
    while (word := _crossing(heads)) is not None:
        heads[word] = heads[heads[word]]
    return heads


def _crossing(heads: Sequence[int]) -> int | None:
    below = [0] * len(heads)  # A bit for each word that a head dominates.
    for word in range(len(heads)):
        above = word
        while above != ROOT:
            below[above] |= 1 << word
            above = heads[above]
    for word, head in enumerate(heads):
        if head != ROOT and ((1 << max(word, head)) - (1 << min(word, head))) & ~below[head]:
            return word
    return None


def _in_order(head: int, dependents: Sequence[int], roles: Sequence[Role]) -> list[int]:
    """Verbs and prepositions take their objects first; other heads take what stands before them."""
    left = [word for word in reversed(dependents) if word < head]
    right = [word for word in dependents if word > head]
    if roles[head].word_class in ("VERB", "AUX", "ADP", "SCONJ"):
        objects = next((place for place, word in enumerate(right) if _separates(roles[word])), len(right))
        return right[:objects] + left + right[objects:]
    inner = next((place for place, word in enumerate(left) if roles[word].word_class == "ADP"), len(left))
    return left[:inner] + right + left[inner:]


def _separates(role: Role) -> bool:
    return role.word_class in ("PUNCT", "CCONJ")


def _phrase(leaf: Tree, dependents: Sequence[int], trees: dict[int, Tree], roles: Sequence[Role]) -> Tree:
    role = roles[leaf.head]
    category = _PHRASES.get(role.word_class, "XP")
    if category == "VP":
        category = _verb_phrase(role)
    stands_alone = role.relation.partition(":")[0] not in _INSIDE_A_PHRASE
    if not dependents:
        projects = stands_alone and category.startswith(("N'", "VP", "ADJP"))
        return Tree(_complete(category, role), *leaf[1:4], [leaf]) if projects else leaf
    tree = leaf
    for word in dependents:
        on_left = word < leaf.head
        category = _with_dependent(category, roles[word], on_left)
        if word == dependents[-1]:
            label = _complete(category, role) if stands_alone else category
            label += "." if roles[word].word_class == "PUNCT" and role.relation == "ROOT" else ""
        elif _separates(roles[word]) and trees[word].end - trees[word].start == 1:
            label = f"+{category}" if on_left else f"{category}+"
        else:
            label = category
        first, second = (trees[word], tree) if on_left else (tree, trees[word])
        tree = Tree(label, first.start, second.end, leaf.head, (first, second))
    return tree


def _verb_phrase(verb: Role) -> str:
    if "VerbForm=Inf" in verb.morphology:
        return "VP-inf"
    if "VerbForm=Part" in verb.morphology or "VerbForm=Ger" in verb.morphology:
        return "VP-ing" if "Aspect=Prog" in verb.morphology or "=Ger" in verb.morphology else "VP-part"
    return "VP"


def _with_dependent(category: str, dependent: Role, on_left: bool) -> str:
    relation = dependent.relation.partition(":")[0]
    if relation in _SUBJECTS:
        return "S"
    if relation in _SUBORDINATORS:
        return "SBAR"
    if category.startswith("VP") and dependent.word_class == "AUX" and on_left:
        return _verb_phrase(dependent)
    if category.startswith("VP") and dependent.tag in ("TO", "PTKZU"):
        return "VP-to"
    if category in ("N'", "NP"):
        if relation == "case":
            return "PP" if dependent.word_class == "ADP" else "NP-poss"
        if relation in _DETERMINERS or dependent.word_class == "DET":
            return "NP"
    return category


def _complete(category: str, role: Role) -> str:
    if category == "S" and role.relation.rpartition(":")[2] in _RELATIVES:
        return "S-rel"
    return "NP" if category == "N'" else category
