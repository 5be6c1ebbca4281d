"""Measure a model on fixed, unrelated texts, so that its cosines can be put on the ranker's scale.

Some models give any two texts a cosine near 0.8, and others near 0. Taking off the probes' mean
and dividing by their spread makes the two alike.
"""

import secrets
from datetime import timedelta
from functools import lru_cache
from importlib.resources import files
from statistics import median
from typing import NamedTuple

import numpy as np
import orjson
import regex
from django.conf import settings

from longmemory.core import clock
from longmemory.core.db import sql
from longmemory.core.db.transactions import writing
from longmemory.search.arrays import Floats, unit
from longmemory.search.embeddings import client
from longmemory.search.embeddings.models import Profile
from longmemory.search.text.query import Query

PROBES = files(__package__).joinpath("probes.txt").read_text().splitlines()
# The first four probes, by script.
TRANSLATIONS = orjson.loads(files(__package__).joinpath("foreign_probes.json").read_bytes())
SPREAD = 0.07  # the spread that the ranker's weights suit
UNREAD, READ = 0.5, 0.8  # the variance of the translations' vectors, over that of the English
LEAST_LATIN_TRUST = 0.5  # Any model knows names, and the words that a language shares with English.
SAME_MODEL = 0.98  # the cosine of two answers for one text: hardware and rounding differ
CONFIRM_AFTER = timedelta(minutes=4)  # Ollama unloads a model after five idle minutes.

_LETTERS = {script: regex.compile(rf"\p{{{script}}}") for script in TRANSLATIONS}
_LETTERS["other"] = regex.compile(rf"(?!{'|'.join(p.pattern for p in _LETTERS.values())})\p{{L}}")


class Calibration(NamedTuple):
    profile: int
    first_probe: Floats
    text_centre: Floats
    query_centre: Floats
    scale: float
    trust: dict[str, float]

    def trust_in(self, query: Query) -> float:
        """How well the model reads it, going by the script of most of its letters."""
        text = query.text[query.asks_from :][:1000]
        if not text.isascii():
            counts = {script: len(letters.findall(text)) for script, letters in _LETTERS.items()}
            if (script := max(counts, key=counts.__getitem__)) != "Latin":
                return self.trust.get(script, median(self.trust.values()))
        return (
            max(self.trust["Latin"], LEAST_LATIN_TRUST) if query.judgement.odds.foreign > 0 else 1
        )

    def checked(self, vectors: Floats) -> Floats:
        if vectors.shape[1:] != self.first_probe.shape:
            raise client.BatchFailed("answered with vectors of another size than before")
        return vectors


def current() -> Calibration | None:
    """That of the configured model, once the job has measured it."""
    found = sql.row("SELECT id FROM embeddings_profile WHERE name = %s", [_name()])
    try:
        return _calibration(found[0]) if found else None
    except Profile.DoesNotExist:  # Deleted between the two reads.
        return None


def measure(timeout: float) -> None:
    config = settings.CONFIG
    prefixes = config.embeddings_passage_prefix, config.embeddings_query_prefix
    answers = {
        prefix: client.embed([prefix + probe for probe in PROBES], timeout=timeout)
        for prefix in set(prefixes)
    }
    texts, queries = (answers[prefix] for prefix in prefixes)
    if texts.shape != queries.shape:
        raise client.ServiceFailed("answered with vectors of two sizes")
    _require_repeatable(texts[0], timeout)
    cosines = unit(queries - queries.mean(axis=0)) @ unit(texts - texts.mean(axis=0)).T
    measured = {
        "id": secrets.randbits(62),
        "first_probe": texts[0].tobytes(),
        "text_centre": texts.mean(axis=0).tobytes(),
        "query_centre": queries.mean(axis=0).tobytes(),
        "spread": float(cosines[~np.eye(len(PROBES), dtype=bool)].std()),
        "trust": _trust_by_script(texts, timeout),
        "confirmed_at": clock.now(),
    }
    with writing():
        Profile.objects.get_or_create(name=_name(), defaults=measured)


def _trust_by_script(english: Floats, timeout: float) -> dict[str, float]:
    """A model that can't read a language gives all its sentences much the same vector."""
    prefix = settings.CONFIG.embeddings_passage_prefix
    sent = [prefix + text for texts in TRANSLATIONS.values() for text in texts]
    vectors = client.embed(sent, timeout=timeout)
    by_script = vectors.reshape(len(TRANSLATIONS), -1, vectors.shape[1])
    in_english = english[: by_script.shape[1]].var(axis=0).sum()
    variety = (by_script.var(axis=1).sum(axis=1) + 1e-6) / (in_english + 1e-6)
    trust = np.interp(variety, (UNREAD, READ), (0, 1)).tolist()
    return dict(zip(TRANSLATIONS, trust, strict=True))


def is_due(calibration: Calibration) -> bool:
    since = clock.now() - CONFIRM_AFTER
    return Profile.objects.filter(pk=calibration.profile, confirmed_at__lt=since).exists()


def confirm(calibration: Calibration, timeout: float) -> None:
    """Raise unless the service works, and still runs the model that was measured.

    Another model under the same name ends the profile, so that everything is embedded again.
    """
    vector = _first_probe(timeout)
    if not (is_same := _agree(vector, calibration.first_probe)):
        _require_repeatable(vector, timeout)
    profile = Profile.objects.filter(pk=calibration.profile)
    with writing():
        profile.update(confirmed_at=clock.now()) if is_same else profile.delete()
    if not is_same:
        raise client.ServiceFailed("now runs another model, so all texts will be embedded again")


def _first_probe(timeout: float) -> Floats:
    return client.embed([settings.CONFIG.embeddings_passage_prefix + PROBES[0]], timeout=timeout)[0]


def _agree(one: Floats, other: Floats) -> bool:
    return one.shape == other.shape and bool(one @ other > SAME_MODEL)


def _require_repeatable(first_probe: Floats, timeout: float) -> None:
    """Noise must not pass for a new model."""
    if not _agree(first_probe, _first_probe(timeout)):
        raise client.ServiceFailed("gave one text two different vectors")


def _name() -> str:
    config = settings.CONFIG
    prefixes = config.embeddings_query_prefix, config.embeddings_passage_prefix
    return orjson.dumps([config.embeddings_model, *prefixes]).decode()


@lru_cache(maxsize=4)
def _calibration(profile_id: int) -> Calibration:
    profile = Profile.objects.get(pk=profile_id)
    blobs = profile.first_probe, profile.text_centre, profile.query_centre
    first_probe, text_centre, query_centre = (np.frombuffer(blob, np.float32) for blob in blobs)
    # Bounded, since thirty-two texts measure an unusual model only roughly.
    scale = float(np.clip(SPREAD / max(profile.spread, 1e-9), 0.5, 1.5))
    return Calibration(profile_id, first_probe, text_centre, query_centre, scale, profile.trust)
