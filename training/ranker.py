"""Fit the ranking weights on chat sets, and show how they do on users and sets left out.

    python -m training.ranker DATA [--write] [--ablate]

DATA/chats/*.json.gz each hold [{messages: [{id, text, at}], questions: [{text, evidence}]}],
as does DATA/context/memora.json.gz.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Hashable
from pathlib import Path
from statistics import mean

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax

from benchmarks.recall import COLUMNS, show
from longmemory.search.ranking import scoring
from training.cases import LOOKUPS, NAMES, Case, Weights, cases_in

# A signal is a reason to rank higher, and may not be fitted to say the opposite, unless listed.
BOUNDS = dict.fromkeys(NAMES, (0, np.inf))
BOUNDS |= dict.fromkeys(["question", "unusual_length"], (-np.inf, np.inf))
BOUNDS |= dict.fromkeys(["later_passage", "meaning_by_length", "words_for_request"], (-np.inf, 0))
# Users meet these cases, and the sets seldom do: one day among its neighbours, and much advice.
BOUNDS |= {"within_named_date": (1.75, np.inf), "near_named_date": (4, np.inf)}
BOUNDS |= {"tells_of_named_date": (2, np.inf), "further_assistant_line": (-np.inf, -3)}
BOUNDS["changes_a_match"] = (0, 2)  # A guess must not outrank the line that has the very words.
BOUNDS["assistant"] = (-np.inf, -2.7)
BOUNDS["words_without_vectors"] = (2, np.inf)  # Only one set tries it, and only in Chinese.
FIRST_GUESS = {"words_in_window": 6.0, "meaning": 4.0, "named_speaker": 2.0, "assistant": -2.0}
SLACK = 1.5  # an answer need not come first, only near the top
SHRINKAGE = 6e-5
FOLDS = 3
# The requests of the first two are mainly for `context` to serve. Only beam has long messages.
PULL = {"lives": 0.1, "memora": 0.03, "beam": 2.5}


def fit(cases: list[Case], names: list[str] = NAMES) -> Weights:
    """Twice, because which wrong answers are hardest depends on the weights."""
    return refit(cases, names, refit(cases, names, FIRST_GUESS))


def refit(cases: list[Case], names: list[str], weights: Weights) -> Weights:
    """Minimise a softmax loss of each right answer against the wrong ones."""
    columns = [NAMES.index(name) for name in names]
    rights, wrongs, stands_for = zip(*(case.contrast(weights) for case in cases), strict=True)
    right, wrong = np.concatenate(rights)[:, columns], np.stack(wrongs)[..., columns]
    asked = np.repeat(np.arange(len(cases)), list(map(len, rights)))
    sizes = Counter(case.set_name for case in cases)  # a big set counts for more, but not in full
    pull = np.array([1 / len(case.answers) / sizes[case.set_name] ** 0.5 for case in cases])[asked]
    pull *= np.array([PULL.get(case.set_name, 1) for case in cases])[asked]
    pull /= pull.sum()
    slack = np.array([-SLACK if case.set_name == LOOKUPS else SLACK for case in cases])
    with np.errstate(divide="ignore"):
        offsets = np.log(stands_for) - slack[:, None]
    flat, scale = wrong.reshape(-1, len(names)), wrong.std(axis=(0, 1)) + 0.05

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        w = (scaled / scale).astype(np.float32)
        wrong_scores = (flat @ w).reshape(offsets.shape) + offsets
        behind = logsumexp(wrong_scores, axis=1)[asked] - right @ w
        push = pull * expit(behind)
        shares = softmax(wrong_scores, axis=1) * np.bincount(asked, push)[:, None]
        slope = shares.astype(np.float32).ravel() @ flat - push @ right + 2 * SHRINKAGE * w
        return pull @ np.logaddexp(0, behind) + SHRINKAGE * w @ w, slope / scale

    start = np.array([weights.get(name, 0) for name in names]) * scale
    bounds = np.array([BOUNDS[name] for name in names]) * scale[:, None]
    best = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 60}).x / scale
    return dict(zip(names, best.round(2).tolist(), strict=True))


def held_out(
    cases: list[Case], fold_of: Callable[[Case], Hashable], names: list[str] = NAMES
) -> dict[str, list[float]]:
    """Each set's recall, with every question ranked by weights that its fold had no part in."""
    asked = [case for case in cases if case.set_name != LOOKUPS]
    folds = set(map(fold_of, asked))
    weights = {fold: fit([c for c in cases if fold_of(c) != fold], names) for fold in folds}
    shares: dict[str, list[list[float]]] = {}
    for case in asked:
        shares.setdefault(case.set_name, []).append(case.recall(weights[fold_of(case)]))
    return {name: list(map(mean, zip(*rows, strict=True))) for name, rows in shares.items()}


def by_user(case: Case) -> int:
    return case.user % FOLDS


def by_set(case: Case) -> str:
    """Sets made from the same conversations share the first word of their names."""
    return case.set_name.partition("-")[0]


def ablate(cases: list[Case]) -> None:
    print(f"Held-out {COLUMNS[0]} of each set, without one signal")
    for name in NAMES:
        figures = held_out(cases, by_user, [other for other in NAMES if other != name])
        print(f"{name:28}", *(f"{100 * row[0]:5.1f}" for row in figures.values()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the index's weights.json")
    parser.add_argument("--ablate", action="store_true", help="leave out each signal in turn")
    options = parser.parse_args()
    cases = cases_in(options.data)
    for title, fold_of in (("Users left out", by_user), ("Sets left out", by_set)):
        print(title)
        for name, figures in held_out(cases, fold_of).items():
            show(name, figures)
    if options.ablate:
        ablate(cases)
    if options.write:
        weights = json.dumps(fit(cases), indent=2)
        Path(scoring.__file__).with_name("weights.json").write_text(weights + "\n")


if __name__ == "__main__":
    main()
