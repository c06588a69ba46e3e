import pytest

from mtcore.base.errors import UserError
from workbench.taxonomy import load_taxonomy


def test_every_category_has_a_key_a_definition_and_an_example(taxonomy):
    for category in taxonomy.categories:
        assert category.definition.endswith(".") and "→" in category.example
        assert taxonomy.search(category.key)[0] == category
        assert taxonomy.search(category.name)[0] == category


def test_search_puts_the_fitting_operation_first(taxonomy):
    assert taxonomy.search("prep", ["missing"])[0].name == "Missing function word - preposition"
    assert taxonomy.search("VERB", ["reordering"])[0].name == "Reordering: verb"
    assert taxonomy.search("zzz") == []


def test_scalars_stay_text(tmp_path):
    path = tmp_path / "own.yaml"
    path.write_text("name: own\ncategories:\n  - {id: 1, name: Negation, key: no}\n")
    assert load_taxonomy(str(path)).search("no")[0].id == "1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: x\ncategories: [\n", "line 2: not valid YAML"),
        ("name: x\ncategories: []", "no categories"),
        ("name: x\ncategories: [{id: a}]", r"categories\[0\].name: field required"),
        ("name: x\ncategories: [{id: a, name: A, colour: red}]", "colour"),
        ("name: x\ncategories: [{id: a, name: A}, {id: b, name: a}]", "2 categories have the name 'a'"),
        ("name: x\ncategories: [{id: a, name: A}]\ngroups: {G: [b]}", "lists 'b'"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "own.yaml"
    path.write_text(text)
    with pytest.raises(UserError, match=cause):
        load_taxonomy(str(path))
