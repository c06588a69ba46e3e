import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pytest

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from workbench.engines import Engine
from workbench.engines.command import CommandEngine
from workbench.engines.versions import CancelledError, engine_like, regenerate
from workbench.records import Judgment, Output
from workbench.report.value import build_report

SOURCES = ["Es regnet.", "Wo ist der Bahnhof?", "Morgen kommt Oma.", "", "Danke vielmals!", "Bis bald."]
SHOUTED = [source.upper() for source in SOURCES]


class Weather(Engine):
    """Knows one sentence, and copies the rest."""

    def __init__(self, languages=None):
        self.origin, self.languages, self.asked = {"kind": "weather"}, languages, []

    def translate(self, sources, progress, stop):
        for source in sources:
            self.asked.append(source)
            yield Output("It is raining." if source == "Es regnet." else source, (((0, 2), (0, 2)),))

    def trained_on(self, sources):
        return [source == "Es regnet." for source in sources]


class Watcher(Progress):
    """Cancels once so many segments are done."""

    def __init__(self, limit=None):
        self.stop, self.notes, self.done, self._limit = Event(), [], 0, limit

    def note(self, message):
        self.notes.append(message)

    @contextmanager
    def task(self, description, total=None):
        def advance(units):
            self.done += units
            if self.done == self._limit:
                self.stop.set()

        self.done = 0
        yield advance


@pytest.fixture
def six(make_study):
    return make_study(SOURCES, [], base=SOURCES)


def texts(study, name="v2"):
    return [output.text for output in study.outputs(name).values()]


def cancel_after(count, study, engine):
    watcher = Watcher(count)
    with pytest.raises(CancelledError, match=f"after {count} of"):
        regenerate(study, "v2", engine, watcher, stop=watcher.stop)


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and "Z" not in state


def test_a_new_version_keeps_the_old_and_the_judgments_of_unchanged_output(study):
    for number, output in study.outputs("base").items():
        study.judgments.save(Judgment(number, output.text, "a"))
    regenerate(study, "v2", Weather(), watcher := Watcher())
    assert {name: it.judged for name, it in build_report(study).systems.items()} == {"base": 3, "v2": 1}
    assert study.find_system("v2").origin == {"kind": "weather", "in_training": [3]}
    assert study.outputs("v2")[3].links == (((0, 2), (0, 2)),)
    assert "training data has 1 of the 3 segments" in watcher.notes[0]
    assert list(study.path.parent.iterdir()) == [study.path]


@pytest.mark.parametrize(
    ("name", "engine", "cause"),
    [
        ("base", Weather(), "already has a system"),
        ("v2", Weather(LanguagePair("en", "de")), "translates en-de"),
        ("v2", CommandEngine("echo loading >&2; echo no GPU >&2; exit 3"), "status 3 .* It said: no GPU"),
        ("v2", CommandEngine("cat; exit 1"), "status 1 after 3 of 3"),
        ("v2", CommandEngine("no-such-decoder"), "no-such-decoder.*not found"),
        ("v2", CommandEngine("head -2"), "wrote 2 lines for 3"),
        ("v2", CommandEngine("echo Welcome; cat"), "more than 3 lines"),
        ("v2", CommandEngine("yes"), "more than 3 lines"),
        ("v2", CommandEngine(r"printf 'a\n\377\nb\n'"), "line 2: not UTF-8"),
        ("v2", CommandEngine("cat # caf\udce9"), "is not UTF-8"),
        ("v2", CommandEngine("echo waiting >&2; sleep 60", patience=0.3), "no line for 0.3 s.*waiting"),
        ("v2", CommandEngine("cat; exec >&-; sleep 60", patience=0.3), "no line for 0.3 s"),
    ],
)
def test_a_failure_changes_nothing(study, name, engine, cause):
    before = study.path.read_bytes()
    with pytest.raises(UserError, match=cause):
        regenerate(study, name, engine, Progress())
    assert study.path.read_bytes() == before


def test_line_breaks_and_tabs_stay_in_step(make_study):
    study = make_study(["a\nb", "c\td", "", "e\r\nf\u2028g", "h"], [], base=["x"] * 5)
    script = "import sys; [print(line.split('\\t')[0]) for line in sys.stdin.read().splitlines()]"
    regenerate(
        study, "v2", CommandEngine(shlex.join([sys.executable, "-X", "utf8", "-c", script])), Progress()
    )
    assert texts(study) == ["a b", "c d", "", "e  f g", "h"]


def test_a_cancelled_run_continues_where_it_stopped(six):
    cancel_after(4, six, Weather())
    assert six.find_system("v2") is None
    regenerate(six, "v2", engine := Weather(), watcher := Watcher())
    assert engine.asked == SOURCES[2:]  # The last one with any text is checked.
    assert texts(six) == ["It is raining.", *SOURCES[1:]]
    assert six.outputs("v2")[1].links == (((0, 2), (0, 2)),)
    assert watcher.done == 6


def test_a_run_is_not_continued_by_another_engine_or_on_request(six):
    cancel_after(3, six, CommandEngine("cat"))
    regenerate(six, "v2", CommandEngine("sed s/Es/es/"), Progress())
    assert texts(six)[0] == "es regnet."
    watcher = Watcher(3)
    with pytest.raises(CancelledError):
        regenerate(six, "v3", Weather(), watcher, stop=watcher.stop)
    regenerate(six, "v3", engine := Weather(), Progress(), restart=True)
    assert engine.asked == SOURCES


def test_a_run_is_not_continued_once_its_script_has_changed(six, tmp_path):
    script = tmp_path / "translate.sh"
    script.write_text("sed s/$/1/")
    cancel_after(3, six, CommandEngine(f"sh {script}"))
    script.write_text("sed s/$/22/")
    regenerate(six, "v2", CommandEngine(f"sh {script}"), Progress())
    assert texts(six) == [f"{source}22" for source in SOURCES]


def test_saved_lines_that_are_out_of_step_are_not_kept(six, tmp_path):
    engine = CommandEngine(f"mkdir {tmp_path}/cache && echo Downloading; tr a-z A-Z")
    cancel_after(3, six, engine)
    regenerate(six, "v2", engine, Progress())
    assert texts(six) == SHOUTED


def test_two_runs_cannot_make_one_version(six):
    class Rival(Watcher):
        def task(self, description, total=None):
            with pytest.raises(UserError, match="another process is making 'V2'"):
                regenerate(six, "V2", Weather(), Progress())
            return super().task(description, total)

    regenerate(six, "v2", CommandEngine("tr a-z A-Z"), Rival())
    assert texts(six) == SHOUTED


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_process_continues(six, tmp_path, how):
    log, pid = tmp_path / "asked", tmp_path / "pid"
    log.touch()
    first = f"{{ head -3; sleep 30 & echo $! > {tmp_path}/p; mv {tmp_path}/p {pid}; wait; }}"
    command = f"tee {log} | if test -e {pid}; then cat; else {first}; fi"
    line = [Path(sys.executable).with_name("workbench"), "regenerate", six.path, "v2", "--command", command]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
        while not (
            pid.exists() and any(it.read_text().count("\n") == 4 for it in tmp_path.glob("*.unfinished"))
        ):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(how)
    if how == signal.SIGKILL:
        os.kill(int(pid.read_text()), signal.SIGKILL)
    else:
        assert not is_alive(int(pid.read_text()))
    assert subprocess.run(line, capture_output=True).returncode == 0
    assert log.read_text().splitlines() == SOURCES[2:]
    assert texts(six) == SOURCES


def test_a_version_like_another_can_leave_out_the_rescorer(study, workbench, monkeypatch):
    def engine(folder, *, rescore, fixes):
        return CommandEngine(f"sed s/.*/{rescore}/")

    monkeypatch.setattr("workbench.engines.builtin.ModelEngine", engine)
    study.add_system("v1", {"kind": "model", "path": "model", "rescore": True}, {})
    workbench("regenerate", study.path, "v2", "--like", "v1", "--no-rescore")
    assert study.outputs("v2")[1].text == "False"


def test_a_stored_command_runs_only_once_it_is_confirmed(study, workbench, tmp_path):
    command = f"touch {tmp_path}/ran; cat"
    study.add_system("theirs", {"kind": "command", "command": command}, {})
    result = workbench("regenerate", study.path, "v2", "--like", "theirs")
    assert result.code == 1
    assert command in result.err
    assert not (tmp_path / "ran").exists()
    engine = engine_like(study.find_system("theirs"), lambda shown: shown == command)
    regenerate(study, "v2", engine, Progress())
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("OPENAI_API_KEY=sk-12 llm --max-tokens 9", "OPENAI_API_KEY=<hidden> llm --max-tokens 9"),
        ("llm --api-key 'a b' -q", "llm --api-key <hidden> -q"),
        ("post -H 'Authorization: Bearer a1'", "post -H 'Authorization: Bearer <hidden>'"),
        ('llm --api-key "$KEY"', 'llm --api-key "$KEY"'),
    ],
)
def test_a_study_keeps_no_secret(command, kept):
    assert CommandEngine(command).origin["command"] == kept


def test_the_command_wants_one_engine(study, workbench):
    assert "give one of" in workbench("regenerate", study.path, "v2").refusal
    assert (
        "give one of" in workbench("regenerate", study.path, "v2", "--model", "m", "--command", "cat").refusal
    )
    assert "not made by a model" in workbench("regenerate", study.path, "v2", "--like", "base").refusal
