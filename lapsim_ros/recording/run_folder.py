"""Run folders: how they are named and found, and opening one, also after a crash."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Self

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.recording.bag_attempts import BagAttempt, attempts_in
from lapsim_ros.recording.bags.format import METADATA_FILE
from lapsim_ros.recording.bags.reader import Bag
from lapsim_ros.recording.bags.storage import storage_files
from lapsim_ros.recording.bags.writer import is_being_written, write_bag
from lapsim_ros.recording.ledger import Ledger
from lapsim_ros.recording.result_file import RESULT_FILE, SavedResult, read_result, write_result
from lapsim_ros.recording.settings import RUNS_FOLDER

BAG_FOLDER = "bag"
RECOVERED_FOLDER = "bag-recovered"
REPORT_FILE = "report.html"
CUT_SHORT = "the recording ends before the result"

_ATTEMPT_NAME = re.compile(r"attempt-(\d+)")


def dated_folder() -> Path:
    """Return a name under ./runs for a run that starts now."""
    return RUNS_FOLDER / datetime.now().astimezone().strftime("%Y-%m-%d_%H-%M-%S")


def newest_dated_folder() -> Path | None:
    """Return the last folder that `dated_folder` named, if there is one."""
    return max(RUNS_FOLDER.glob("????-??-??_??-??-??"), default=None)


def holds_run(folder: Path) -> bool:
    """Tell whether a folder is an attempt's."""
    try:
        return (folder / BAG_FOLDER).is_dir() or (folder / RESULT_FILE).exists()
    except OSError:
        return False


def attempt_folders(out: Path) -> list[Path]:
    """Return the attempts recorded with one `--out`, in order."""
    later = [folder for _, folder in _numbered(out)]
    return [folder for folder in (out, *later) if holds_run(folder)]


def claim_folder(out: Path) -> Path:
    """Create the next attempt's folder: `out`, then `out/attempt-2`... It may raise `OSError`."""
    out.mkdir(parents=True, exist_ok=True)
    number = max((number for number, _ in _numbered(out)), default=int(holds_run(out))) + 1
    while True:
        folder = out if number == 1 else out / f"attempt-{number}"
        try:
            (folder / BAG_FOLDER).mkdir(parents=True)  # of two recorders, one succeeds
        except FileExistsError:
            number += 1
        else:
            return folder


def find_runs(paths: Iterable[Path]) -> list[Path]:
    """Return each attempt at or below some paths, once, as `open_attempt` takes it.

    A path with none is returned as it is, so that opening it says what is wrong.
    """
    found = (run for path in paths for run in list(_runs_in(path)) or [path])
    attempts = (attempt for run in found for attempt in _attempt_names(run))
    return list({attempt.resolve(): attempt for attempt in attempts}.values())


@dataclass(frozen=True)
class Run:
    """An opened run. `saved` is `None` if no referee took part; `recovered` if it was cut short."""

    folder: Path
    bag: Bag
    saved: SavedResult | None
    recovered: bool
    attempts: tuple[BagAttempt, ...] = ()  # in another recorder's bag; `saved` is the first's

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.bag.close()


def open_run(path: Path, namespace: str = "") -> Run:
    """Open a run folder, any file or folder in it, or a bag from another recorder.

    A run whose recorder was killed gains `bag-recovered/` and `result.json`, where they can be
    written. Reading needs neither, and the recorded files are never changed.
    """
    if _attempt_number(path):
        raise LapsimError(f"{path} is only a part of a bag; name the whole bag, {path.parent}")
    folder = _run_folder_of(path)
    if folder is None:
        if (first := next(_runs_in(path), path)) != path:
            raise LapsimError(f"{path} is a folder of runs; name one of them, such as {first}")
        bag = Bag(path.parent if path.name == METADATA_FILE else path, namespace)
        return _foreign_run(bag, attempts_in(bag))
    bag = Bag(folder / BAG_FOLDER, namespace)
    result_path = folder / RESULT_FILE
    if not result_path.exists() and len(attempts := attempts_in(bag)) > 1:
        return _foreign_run(bag, attempts)  # it merely has the name of a run folder's bag
    saved = read_result(result_path) if result_path.exists() else Ledger.of(bag).saved(CUT_SHORT)
    if not is_being_written(bag.path):
        with suppress(OSError):
            if saved is not None and not result_path.exists():
                write_result(result_path, saved)
            if not (bag.complete or (folder / RECOVERED_FOLDER).exists()):
                _write_recovered(bag, folder)
    return Run(folder, bag, saved, not bag.complete)


def open_attempt(path: Path) -> Run:
    """Open one attempt. `BAG/attempt-2` is the second in another recorder's bag."""
    if not (number := _attempt_number(path)):
        return open_run(path)
    run = open_run(path.parent)
    if not (attempts := run.attempts[number - 1 : number]):
        run.bag.close()
        count = max(len(run.attempts), 1)
        raise LapsimError(f"{path.parent} has no attempt {number}; choose from 1 to {count}")
    if path.parent.is_file():
        folder = run.folder / f"{path.parent.stem}-{path.name}"
    else:
        folder = path if number > 1 else run.folder
    return replace(_foreign_run(run.bag, attempts), folder=folder)


def _foreign_run(bag: Bag, attempts: Sequence[BagAttempt]) -> Run:
    beside = bag.path if bag.path.is_dir() else bag.path.parent
    ledger = attempts[0].ledger if attempts else Ledger.of(bag)
    return Run(beside, bag, ledger.saved(CUT_SHORT), not bag.complete, tuple(attempts))


def _attempt_number(path: Path) -> int:
    """Return which attempt of a bag a path names, or 0 if it names something else."""
    with suppress(OSError):
        if (name := _ATTEMPT_NAME.fullmatch(path.name)) and storage_files(path.parent):
            return 0 if any(_runs_in(path)) else int(name[1])
    return 0


def _attempt_names(run: Path) -> list[Path]:
    """Name the attempts in another recorder's bag like those under one `--out`."""
    folder = _run_folder_of(run)
    with suppress(LapsimError, OSError):  # opening it will say what is wrong
        if folder and (folder / RESULT_FILE).exists():
            return [run]
        path = folder / BAG_FOLDER if folder else run.parent if run.name == METADATA_FILE else run
        with closing(Bag(path)) as bag:
            names = [path / f"attempt-{n + 1}" for n in range(len(attempts_in(bag)))]
        if len(names) > 1:
            return [path, *names[1:]] if path.is_dir() else names
    return [run]


def _numbered(out: Path) -> list[tuple[int, Path]]:
    matches = ((_ATTEMPT_NAME.fullmatch(path.name), path) for path in out.glob("attempt-*"))
    return sorted((int(match[1]), path) for match, path in matches if match)


def _runs_in(path: Path, *, inside: bool = False) -> Iterator[Path]:
    """Yield runs and bags. `inside` one of them only runs count, as a run has bags of its own."""
    try:
        found = attempt_folders(path)
        is_bag = (path / METADATA_FILE).exists() or (path.is_dir() and storage_files(path))
        if is_bag and not (found or inside):
            found = [path]
        yield from found
        for child in sorted(path.iterdir()) if path.is_dir() else ():
            if child.is_symlink():  # it may lead in a circle
                yield from attempt_folders(child) if holds_run(child) else ()
            else:
                yield from _runs_in(child, inside=inside or bool(found))
    except OSError:
        if not inside:
            yield path


def _run_folder_of(path: Path) -> Path | None:
    with suppress(OSError):
        if (path / BAG_FOLDER).is_dir():
            return path
        in_run = path.name in (BAG_FOLDER, RESULT_FILE, REPORT_FILE) and path.exists()
        if in_run and (path.parent / RESULT_FILE).exists():
            return path.parent
    return None


def _write_recovered(bag: Bag, folder: Path) -> None:
    scratch = Path(tempfile.mkdtemp(prefix=".recovering-", dir=folder))
    try:
        write_bag(scratch / RECOVERED_FOLDER, bag.messages())
        (scratch / RECOVERED_FOLDER).rename(folder / RECOVERED_FOLDER)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
