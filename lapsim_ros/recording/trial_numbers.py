"""Which trial numbers the runs in a folder have used up."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.recording.result_file import RESULT_FILE, read_result


def last_trial_numbers(out: Path) -> Counter[str]:
    """Return each participant's last trial under one `--out`. Replays are nobody's trials."""
    numbers: Counter[str] = Counter()
    with suppress(OSError):
        for path in (out / RESULT_FILE, *out.glob(f"attempt-*/{RESULT_FILE}")):
            with suppress(LapsimError):
                saved = read_result(path)
                if saved.result.counts_as_trial and not saved.replayed:
                    numbers |= Counter({saved.result.trial.participant: saved.result.trial.number})
    return numbers
