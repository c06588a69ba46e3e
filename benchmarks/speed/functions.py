"""The public functions, as a notebook calls them: scripts of which each line is timed."""

import shlex
import sys
import time
from pathlib import Path

from speed.processes import Usage, forget_peak, peak, timed

CONSTANT = "  # constant"
"""Marks a line whose job does not grow. A line that is indented only prepares, and is not shown."""

SCRIPTS = {
    "study": """
    import workbench
study = workbench.open('warm.db')  # constant
study.languages, study.systems  # constant
study.segments()
list(study.judgments())
list(study.errors())
report = study.report()
report.examples('v1')[:10]
report.to_dict()
report.render('html')
comparison = study.compare('v1', 'v2')
comparison.to_dict()
comparison.render('html')
study.close()  # constant
""",
    "engine": """
    from mtcore.explain.explainer import Explainer
    from mtcore.pipeline.fixes import Fix
    from mtcore.pipeline.model import Model
    from mtcore.pipeline.translator import Translator
    lines = Path('few.de').read_text().splitlines()
model = Model.open(Path('model'))  # constant
translator = Translator(model, rescore=False, fixes=[Fix('add', 'Haus', 'house')])  # constant
    list(translator.translate(['Die Bahn kommt.']))
list(translator.translate(lines))
list(translator.n_best(lines, 100))
explainer = Explainer(model, rescore=False)  # constant
    explainer.explain('Die Bahn kommt.', 'The train comes.')
explainer.explain('Das Schloss klemmt.', 'The lock is stuck.')  # constant
""",
    "aligner": """
    from mtcore.align import supervised, unsupervised
    from mtcore.align.gold import read_gold
    from mtcore.align.text import Words
    from mtcore.text.lines import read_lines
    def read(name, size=None): return read_lines(Path(name))[:size]
    source = Words.of(map(str.split, read('corpus.de')))
target = Words.of(map(str.split, read('corpus.en')))
    unsupervised.train(*[Words.of([['a']])] * 2, jobs=1)
aligner = unsupervised.train(source, target, jobs=1)
aligner.links(source, target)
aligner.posteriors(source, target)
aligner.lexicons(source, target)
    Path('gold').write_text('\\n'.join(read('corpus.links', 50)) + '\\n')
    first = [Words.of(map(str.split, read(name, 50))) for name in ('corpus.de', 'corpus.en')]
gold = supervised.Annotated(*first, read_gold(Path('gold')))  # constant
better = supervised.train('combined', aligner, (source, target), gold)
better.links(*first)  # constant
""",
    "topics": """
    from mtcore.topics.estimators import LDA, DiscLDA
    from mtcore.topics.words import stop_words
    rows = [line.split('\\t') for line in Path('labelled.tsv').read_text().splitlines()]
    labels, texts = [row[0] for row in rows], [row[1] for row in rows]
stop_words('en')  # constant
lda = LDA().fit(texts)
lda.transform(texts)
lda.topic_words()
disc = DiscLDA().fit(texts, labels)
disc.predict(texts)
disc.predict_proba(texts)
""",
}


def time_script(name: str, folder: Path) -> dict[str, Usage]:
    """In a process of its own. The folder holds the files that the script names."""
    here = str(Path(__file__).parents[1])
    start = f"import sys; sys.path.append({here!r}); import {__name__}; {__name__}.perform({name!r})"
    timed(f"{shlex.join([sys.executable, '-c', start])} > times", folder)
    rows = (line.split("\t") for line in (folder / "times").read_text().splitlines())
    return {line: Usage(*map(float, figures)) for line, *figures in rows}


def perform(name: str) -> None:
    names = {"Path": Path}
    for line in SCRIPTS[name].strip("\n").splitlines():
        forget_peak(Path("/proc/self"))
        cpu, wall = time.process_time(), time.perf_counter()
        exec(line.strip(), names)
        seconds = time.process_time() - cpu, time.perf_counter() - wall
        if not line.startswith(" "):
            print(line, *seconds, peak(Path("/proc/self")), sep="\t")
