"""A line of shell for each command. `inputs.py` makes the files that they name."""

FIXED = [
    "workbench --help",
    "workbench report --help",
    "workbench keys",
    "workbench demo",
    "mtcore --help",
    "mtcore train --help",
    "mtcore config",
    "mtcore prune own-model",
    "mtcore explain model --source 'Das Schloss klemmt.' --target 'The lock is stuck.'",
    "mtcore export own-model --rules rules.gz --arpa lm.arpa",
    "mtcore neural neighbours neural-model the",
    "mtcore neural analogy neural-model is was has",
]
"""These have no input that grows."""

CONSTANT = [
    "workbench settings judged.db --hide-reference",
    "workbench categories judged.db --add Register",
    "workbench glossary judged.db",
    "workbench explain caused.db --segment 2",
    "workbench fix caused.db 2 --add Haus house",
]
"""Their job is the same in a study of any size."""

LINEAR = [
    "workbench new new.db --lang de-en --source test.de --reference test.en --system v1.en --system v2.en",
    "workbench add judged.db v5=edited.en",
    "workbench sample fresh.db 3",
    "workbench assign judged.db ana ben chi",
    "workbench categories judged.db --rename Muddle Jumble",
    "workbench glossary judged.db terms.tsv",
    "workbench suggest --lang de-en --source some.de --mt some.mt --post-edit some.en",
    "workbench report judged.db",
    "workbench report fresh.db --system v1",
    "workbench report warm.db",
    "workbench report warm.db --format json --by document --segments",
    "workbench report warm.db -o report.html",
    "workbench report warm.db -o report.xlsx",
    "workbench compare warm.db v1 v2",
    "workbench compare warm.db v1 v2 -o changes.html",
    "workbench regenerate judged.db v5 --command cat",
    "workbench regenerate caused.db v2 --model model",
    "workbench explain caused.db",
    "workbench import new.db whole.jsonl",
    "workbench import new.db ratings.tsv --lang de-en",
    "workbench import new.db job.xlf",
    "workbench import new.db memory.tmx --lang de-en",
    "workbench export judged.db",
    "workbench export judged.db --format mqm",
    "workbench export judged.db -o errors.xlsx",
    "workbench export judged.db --system v1 --judge ana --format xliff",
    "workbench export judged.db --format corpus -o edits",
    "workbench merge fresh.db judged.db",
    "mtcore train trained --lang de-en --corpus train --dev dev --config quick.yaml",
    "mtcore translate model --no-rescore < few.de",
    "mtcore translate neural-model < few.de",
    "mtcore neural translate neural-model < few.de",
    "mtcore adapt own-model --corpus few",
    "mtcore rescore neural-model few.de few.nbest --tune dev.de dev.nbest dev.en",
    "mtcore ablate neural-model --dev dev --test few --feature ngram-consensus",
    "mtcore align corpus.de corpus.en",
    "mtcore topics labelled.tsv --apply labelled.tsv",
    "mtcore score-links corpus.links corpus.links",
    "mtcore show-links corpus.de corpus.en --links corpus.links",
]
"""Their job grows in step with their input."""
