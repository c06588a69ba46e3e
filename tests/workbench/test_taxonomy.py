import pytest

from mtcore.base.errors import UserError
from workbench.taxonomy import load_taxonomy


@pytest.mark.parametrize("name", ["koehn", "MQM"])
def test_every_category_has_a_key_a_definition_and_an_example(name):
    taxonomy = load_taxonomy(name)
    for category in taxonomy.categories:
        assert len(category.key) <= 2 and category.definition.endswith(".") and "→" in category.example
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


def test_a_list_of_names_is_enough_and_fields_may_be_in_any_case(tmp_path):
    path = tmp_path / "own.yaml"
    path.write_text("Categories:\n- Tone\n- {Name: Gap, Word class: np}\ngroups: {All: [tone, Gap]}\n")
    taxonomy = load_taxonomy(str(path))
    assert (taxonomy.name, taxonomy.groups) == ("own", {"All": ("tone", "gap")})
    assert taxonomy.find("gap").word_class == "NP"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: x\ncategories: [\n", "line 2: not YAML"),
        ("name: x\ncategories: []", "line 2: it has no categories"),
        ("", "it has no categories"),
        ("- a\n- b", "line 1: expected lines of"),
        ("categories:\n- {id: a}", "line 2: this category has no name"),
        ("categories:\n- name: A\n  colour: red", "line 3: there is no field 'colour'"),
        ("categories:\n- name: A\n  operation: mising", "line 3: there is no operation 'mising'"),
        ("categories:\n- name: A\n  name: B", "line 3: 'name' is given twice"),
        ("categories:\n- name: A\n  example: [a → b]", "line 3: expected text"),
        ("categories:\n- A\n- B\n- a", "line 4: the name 'a' is already used on line 2"),
        ("categories: [A]\ngroups:\n  G: [b]", "line 3: the group lists 'b'"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, text, cause):
    path = tmp_path / "own.yaml"
    path.write_text(text)
    with pytest.raises(UserError, match=cause):
        load_taxonomy(str(path))
