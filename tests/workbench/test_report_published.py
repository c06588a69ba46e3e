"""Published figures come back from the files that they were made from."""

import json
import re

import pytest


def test_the_mqm_scores_of_the_ted_talks(workbench, report, data):
    workbench("import", "s.db", data / "mqm" / "mqm_ted_ende.tsv.gz", "--lang", "en-de")
    rows = [
        line.split("\t") for line in (data / "mqm" / "published_ted_ende.tsv").read_text().splitlines()[1:]
    ]
    published = {name.removesuffix(".A"): float(score) for _, name, score in rows}
    assert {name: it["mqm"] for name, it in report("s.db").items()} == pytest.approx(published, abs=0.01)


def test_the_official_order_of_wmt15(workbench, data):
    folder = data / "systems" / "wmt15.de-en"
    workbench("new", "s.db", "--lang", "de-en", "--source", data / "de-en" / "newstest2015.de")
    workbench("add", "s.db", *sorted(folder.glob("*.en")))
    workbench("import", "s.db", folder / "human-rankings.csv.gz")
    clusters = re.split(r"\++\n", (folder / "official-ranking.txt").read_text())
    cluster_of = {name: at for at, it in enumerate(clusters) for name in re.findall(r"2015\.([^.]+)", it)}
    ranking = json.loads(workbench("report", "s.db", "--format", "json").out)["preferences"]["ranking"]
    assert [cluster_of[it["system"]] for it in ranking] == sorted(cluster_of.values())
