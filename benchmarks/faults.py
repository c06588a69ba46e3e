"""Do to a study what a bad day does, and check each time that no confirmed judgment is lost.

python benchmarks/faults.py [--kills 1000] [--full-disks 1000] [--read-only 1000] [--judgments 1000]
                            [--damage 1000] [--small-disk DIR] [--seed N]

Each job runs in a fork of this process, through the command line or the screen's own session.
The first trial that goes wrong ends the run with status 1.
"""

import argparse
import json
import os
import resource
import select
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines, write_lines
from workbench import cli
from workbench.bundled import bundled
from workbench.judging.session import Session
from workbench.study import Study
from workbench.study.health import is_sound

STUDY, NOBODY, SEGMENTS, JUDGES = Path("s.db"), 65534, 300, 8
Job = Callable[[], object]


def workbench(*arguments: str) -> None:
    sys.argv = ["workbench", *arguments]
    try:
        cli.main()
    except SystemExit as end:
        if end.code:
            raise


def judge(name: str = "ben", count: int = 5, path: Path = STUDY) -> None:
    """Prints each judgment once the screen would have shown it as saved."""
    with Study.open(path) as study, Session(study, name) as session:
        for _ in range(count):
            number, began = session.sheet.item.segment.number, time.monotonic()
            with session.changing() as sheet:
                sheet.edit(text := f"Now {sheet.item.mt}")
            with session.changing() as sheet:
                sheet.muddle("Muddle")
            session.confirm()
            print(json.dumps([number, name, text, time.monotonic() - began]), flush=True)


JOBS: dict[str, Job] = {
    "judging": judge,
    "importing": partial(workbench, "import", "s.db", "theirs.jsonl"),
    "creating": partial(workbench, "import", "new.db", "theirs.jsonl"),
    "merging": partial(workbench, "merge", "s.db", "theirs.db"),
    "regenerating": partial(workbench, "regenerate", "s.db", "v2", "--command", "tr a-z A-Z"),
    "exporting": partial(workbench, "export", "s.db", "-o", "backup.jsonl"),
}
REPORT = partial(workbench, "report", "s.db", "--format", "json")


class Ending(NamedTuple):
    status: int
    out: str
    err: str


class Child:
    def __init__(self, job: Job, prepare: Job = lambda: None) -> None:
        pipes = os.pipe(), os.pipe()
        sys.stdout.flush()
        self.pid = os.fork()
        if not self.pid:
            for stream, (_, end) in enumerate(pipes, 1):
                os.dup2(end, stream)
            os._exit(self._status(job, prepare))
        for _, end in pipes:
            os.close(end)
        self._streams = [os.fdopen(end) for end, _ in pipes]

    @staticmethod
    def _status(job: Job, prepare: Job) -> int:
        try:
            prepare()
            job()
        except SystemExit as end:
            return int(end.code or 0)
        except UserError as error:
            print(f"workbench: {error}", file=sys.stderr, flush=True)
            return 1
        except BaseException:
            traceback.print_exc()
            return 70
        return 0

    def has_ended(self) -> bool:
        watch = select.poll()
        watch.register(self._streams[0], select.POLLHUP)
        return bool(watch.poll(0))

    def wait(self) -> Ending:
        with self._streams[0] as out, self._streams[1] as err:
            said = out.read(), err.read()
        ending = Ending(os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]), *said)
        assert ending.status in (0, 1, -signal.SIGKILL) and "Traceback" not in ending.err, ending.err
        assert ending.status != 1 or ending.err.splitlines()[-1].startswith("workbench: "), ending.err
        return ending


def state() -> dict[object, object]:
    """All that the jobs write. Opening a study checks its every page and index."""
    found: dict[object, object] = {"backup": Path("backup.jsonl").read_bytes()}
    for path in filter(Path.exists, (STUDY, Path("new.db"))):
        with Study.open(path) as study:
            tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'statistics'"
            for (table,) in study.database.run(tables):
                columns = "id, name, origin" if table == "systems" else "*"  # Without the time
                found[path, table] = set(study.database.run(f"SELECT {columns} FROM {table}"))
    return found


class Trials:
    """Each starts from a fresh copy of the files, in the working folder."""

    def __init__(self, template: Path, random: Random) -> None:
        self._template, self._random = template, random
        self._after: dict[str, dict[object, object]] = {}
        self._seconds: dict[str, float] = {}
        self._reset()
        self._before = state()
        for name, job in JOBS.items():
            self._reset()
            with quiet():
                job()  # This also loads all that a fork needs.
            self._after[name] = state()
            assert self._after[name] != self._before
            self._reset()
            began = time.monotonic()
            Child(job).wait()
            self._seconds[name] = time.monotonic() - began
        with quiet():
            REPORT()

    def kill(self, name: str) -> str:
        """Transactions are short, so half of the kills are aimed at one, and are repeated until they hit."""
        is_aimed, span = self._random.random() < 0.5 and name != "exporting", self._seconds[name]
        while True:
            self._reset()
            child = Child(JOBS[name])
            while is_aimed and not (has_journal() or child.has_ended()):
                time.sleep(0.001)
            time.sleep(self._random.uniform(0, span / 2 if is_aimed else span))
            os.kill(child.pid, signal.SIGKILL)
            ending, is_inside = child.wait(), has_journal()
            if ending.status:
                self._check(name, ending)
                if is_inside or not is_aimed:
                    return "inside a transaction" if is_inside else "outside one"
            span /= 4 if is_aimed else 1.5  # It came too late, and does not count.

    def fill_disk(self, name: str, *, is_small: bool) -> str:
        """On a small disk a file takes up the room. Otherwise a limit on the size of files stands in."""
        self._reset()
        size, ballast = STUDY.stat().st_size, Path("ballast")
        room = round(2 * size * self._random.random() ** 2)
        if is_small:
            assert shutil.disk_usage(".").total < 10**9, "--small-disk is filled up, so it must be small"
            ballast.write_bytes(bytes(max(shutil.disk_usage(".").free - room, 0)))
        limit = (resource.RLIM_INFINITY if is_small else room,) * 2
        ending = Child(JOBS[name], partial(resource.setrlimit, resource.RLIMIT_FSIZE, limit)).wait()
        ballast.unlink(missing_ok=True)
        assert not ending.status or any(it in ending.err for it in ("space", "disk", "too large")), ending.err
        self._check(name, ending)
        return "refused" if ending.status else "had room"

    def protect(self, name: str) -> str:
        self._reset()
        files, folder = self._random.choice([(0o444, 0o777), (0o666, 0o555), (0o444, 0o555)])
        for path in Path().iterdir():
            path.chmod(files)
        Path().chmod(folder)
        ending, report = Child(JOBS[name], give_up_root).wait(), Child(REPORT, give_up_root).wait()
        Path().chmod(0o777)
        for path in Path().iterdir():
            path.chmod(0o666)
        assert report.status == 0, report.err
        assert ending.status or (name, folder) == ("creating", 0o777)
        assert STUDY.read_bytes() == (self._template / STUDY).read_bytes()
        self._check(name, ending)
        return "refused" if ending.status else "wrote another file"

    def crowd(self, judgments: int) -> str:
        """A merge and a regeneration go on meanwhile."""
        self._reset()
        share = min(judgments // JUDGES, SEGMENTS)
        judges = [Child(partial(judge, f"judge {number}", share)) for number in range(JUDGES)]
        others = [Child(JOBS[name]) for name in ("merging", "regenerating")]
        endings = [child.wait() for child in judges + others]
        assert not any(it.status for it in endings), endings
        saved = self._check_judgments("".join(it.out for it in endings))
        assert len(saved) == share * JUDGES
        assert state()[STUDY, "revisions"] >= self._after["merging"][STUDY, "revisions"]
        return f"{len(saved):,} judgments, the slowest saved in {max(saved):.1f} s"

    def damage(self, how: str) -> str:
        self._reset()
        content = bytearray(STUDY.read_bytes())
        at = self._random.randrange(len(content))
        if how == "cut":
            del content[at:]
        elif how == "a bit flipped":
            content[at] ^= 1 << self._random.randrange(8)
        else:
            size = 4096 if "page" in how else 512
            content[at - at % size : at - at % size + size] = self._random.randbytes(size)
        STUDY.write_bytes(content)
        if Child(JOBS["exporting"]).wait().status:
            assert (
                STUDY.read_bytes() == content and Path("backup.jsonl").read_bytes() == self._before["backup"]
            )
            return "refused"
        is_same = Path("backup.jsonl").read_bytes() == self._after["exporting"]["backup"]
        assert how != "cut"
        Child(REPORT).wait()
        return "no effect" if is_same else "unnoticed"

    def _reset(self) -> None:
        for path in Path().iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for path in self._template.iterdir():
            shutil.copy(path, ".")

    def _check(self, name: str, ending: Ending) -> None:
        """A command has done all or nothing, as it said, and the same command then finishes the work."""
        if name == "judging":
            self._check_judgments(ending.out)
            assert self._check_judgments(Child(partial(judge, count=1)).wait().out), "judging cannot go on"
            return
        is_undone = state() == self._before
        assert ending.status == -signal.SIGKILL or is_undone == bool(ending.status), ending
        if is_undone:
            assert (again := Child(JOBS[name]).wait()).status == 0, again.err
        assert state() == self._after[name], f"{name} left a study half written"

    def _check_judgments(self, printed: str) -> list[float]:
        saved = [json.loads(line) for line in printed.split("\n")[:-1]]
        with Study.open(STUDY) as study:
            assert is_sound(study.database)
            kept = {
                (it.segment, it.judge, it.post_edit)
                for it in study.judgments.current()
                if it.status.is_verdict
            }
            rows = set(study.database.run("SELECT * FROM revisions"))
        assert {tuple(it[:3]) for it in saved} <= kept, "a confirmed judgment is lost"
        assert rows >= self._before[STUDY, "revisions"], "an earlier judgment is lost"
        return [it[3] for it in saved]


def has_journal() -> bool:
    return any(name.endswith("-journal") for _, _, names in os.walk(".") for name in names)


def give_up_root() -> None:
    """Root may write anywhere."""
    if os.getuid() == 0:
        os.setgid(NOBODY)
        os.setuid(NOBODY)


@contextmanager
def quiet() -> Iterator[None]:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        yield


def make_files() -> None:
    """A study with one judge's work, and a copy of it with another's and a further system."""
    for language in ("de", "en"):
        write_lines(Path(language), read_lines(bundled("samples") / f"train.{language}")[:SEGMENTS])
    workbench("new", "s.db", "--lang", "de-en", "--source", "de", "--reference", "en", "--system", "base=de")
    workbench("export", "s.db", "-o", "backup.jsonl")
    shutil.copy(STUDY, "theirs.db")
    judge("ana", 20)
    judge("chi", 40, Path("theirs.db"))
    workbench("add", "theirs.db", "other=en")
    workbench("export", "theirs.db", "-o", "theirs.jsonl")


def repeat(title: str, count: int, kinds: list[str], trial: Callable[[str], str]) -> None:
    outcomes: dict[str, Counter[str]] = {kind: Counter() for kind in kinds}
    for kind in islice(cycle(kinds), count):
        outcomes[kind][trial(kind)] += 1
    print(f"{title}: {count:,}")
    for kind, counts in outcomes.items():
        print(f"  {kind:18}", ", ".join(f"{number} {outcome}" for outcome, number in sorted(counts.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("kills", "full-disks", "read-only", "judgments", "damage"):
        parser.add_argument(f"--{name}", type=int, default=1000)
    parser.add_argument("--small-disk", type=Path, help="a disk of some 20 MB, which may be filled up")
    parser.add_argument("--seed", type=int, default=1)
    options, jobs = parser.parse_args(), list(JOBS)
    with tempfile.TemporaryDirectory() as template, tempfile.TemporaryDirectory() as folder:
        with chdir(template), quiet():
            make_files()
        with chdir(folder):
            trials = Trials(Path(template), Random(options.seed))
            repeat("Kills", options.kills, jobs, trials.kill)
            repeat("Read-only files and folders", options.read_only, jobs, trials.protect)
            print(f"{JUDGES} judges at once: {trials.crowd(options.judgments)}")
            harms = ["cut", "a page spoilt", "a sector spoilt", "a bit flipped"]
            repeat("Damaged studies", options.damage, harms, trials.damage)
        with tempfile.TemporaryDirectory(dir=options.small_disk) as folder, chdir(folder):
            fill = partial(trials.fill_disk, is_small=bool(options.small_disk))
            repeat("Full disks", options.full_disks, jobs, fill)
    print("No confirmed judgment was lost.")


if __name__ == "__main__":
    main()
