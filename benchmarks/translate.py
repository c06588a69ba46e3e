"""Train German-English on real data, then measure quality and speed on one thread.

python benchmarks/translate.py --data DIR --model MODEL [--corpus news --corpus general]
"""

import argparse
import time
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF

from mtcore.base.terminal import TerminalProgress
from mtcore.pipeline.config import Config
from mtcore.pipeline.training import train
from mtcore.pipeline.translator import Translator
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_parallel, write_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds de-en/")
    parser.add_argument(
        "--model", type=Path, required=True, help="where to train; finished stages are reused"
    )
    parser.add_argument("--corpus", action="append", help="default: news")
    parser.add_argument("--lang", type=LanguagePair.parse, default="de-en")
    parser.add_argument("--test", default="newstest2015", help="choose settings on newstest2013")
    parser.add_argument("--lines", type=int, help="translate only the first so many")
    parser.add_argument("--config", type=Path)
    parser.add_argument("--gold", action="store_true", help="align with what europarl150 teaches")
    parser.add_argument("--dictionary", action="store_true", help="add the Ding lexicon")
    parser.add_argument("--output", type=Path, help="keep the search's translations")
    options = parser.parse_args()

    data = options.data / "de-en"
    config = Config.load(options.config) if options.config else Config()
    corpora = [data / name for name in options.corpus or ["news"]]
    links = options.data / "alignments" / "de-en" / "europarl150"
    gold = tuple(links.with_suffix(end) for end in (".de", ".en", ".align")) if options.gold else None
    started = time.perf_counter()
    model = train(
        options.model,
        options.lang,
        corpora,
        data / "newstest2014",
        config,
        TerminalProgress(),
        gold=gold,
        dictionary=data / "ding-lexicon.tsv.gz" if options.dictionary else None,
    )
    print(f"Training, without the stages that were there: {time.perf_counter() - started:.0f} s")

    texts = read_parallel([data / f"{options.test}.{language}" for language in options.lang])
    sources, references = (lines[: options.lines] for lines in texts)
    words = sum(len(line.split()) for line in sources)
    metrics = {"BLEU": BLEU(), "uncased BLEU": BLEU(lowercase=True), "chrF": CHRF()}
    for rescore in (False, True)[: 1 + model.settings["rescore"]["enabled"]]:
        translator = Translator(model, rescore=rescore, jobs=1)
        list(translator.translate(["Start."]))  # Loads the compiled code.
        started = time.process_time()
        outputs = [translation.text for translation in translator.translate(sources)]
        speed = words / (time.process_time() - started)
        if options.output and not rescore:
            write_lines(options.output, outputs)
        scores = (
            f"{name} {metric.corpus_score(outputs, [references]).score:.2f}"
            for name, metric in metrics.items()
        )
        print(
            f"{'Rescored' if rescore else 'Search alone'}: {', '.join(scores)}, {speed:,.0f} source words/s"
        )


if __name__ == "__main__":
    main()
