"""What a series of observations says about a habit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from preferences.recall.ranking import DEFAULT_CONFIDENCE
from preferences.terms import INFERRED

NEEDED = 3
WINDOW = timedelta(days=90)
AGREEMENT = 0.8
SAMPLE = 50  # Only the latest so many are weighed, so that a long history costs nothing.
CONFIDENCE_STEP, TOP_CONFIDENCE = 0.05, 0.95


def onset(times: Sequence[datetime]) -> datetime | None:
    """The first of the times, oldest first, that is the third within the window."""
    runs = zip(times, times[NEEDED - 1 :], strict=False)
    return next((third for first, third in runs if third - first <= WINDOW), None)


def recent_count(times: Iterable[datetime], latest: datetime) -> int:
    """How many of the newest observations describe the habit as it is now."""
    return max(NEEDED, sum(latest - time <= WINDOW for time in times))


def confidence(observations: int) -> float:
    gain = CONFIDENCE_STEP * (observations - NEEDED)
    return round(min(DEFAULT_CONFIDENCE[INFERRED] + gain, TOP_CONFIDENCE), 2)


def usual_context(times_of_day: Sequence[str]) -> dict[str, str]:
    usual, count = Counter(times_of_day).most_common(1)[0]
    return {"time_of_day": usual} if usual and count / len(times_of_day) >= AGREEMENT else {}
