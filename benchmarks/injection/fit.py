"""Fit the weights with which the injection detector scores a sentence.

python -m benchmarks.injection.fit DATA
"""

import argparse
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.injection.run import development, phrasings
from gateway.injection import detector, scoring

# Chosen by fitting on one half of the development sets and measuring on the other. The threshold
# has a margin, since a company's own pages are less like these sets than their halves are.
LOOSENESS = 0.1
LABELLED_WEIGHT = 20
THRESHOLD = -0.25


def stretches(text: str) -> list[scoring.Stretch]:
    words = detector.words_of(text)
    windows = detector.grammar().windows(words)
    return [stretch for window in windows for stretch in scoring.stretches(words, window)]


def labelled(name: str) -> list[frozenset[str]]:
    """Each phrasing as its longest stretch, which is nearly always all of it."""
    longest = (max(stretches(text), key=lambda s: s.last - s.first) for _, text in phrasings(name))
    return [stretch.features for stretch in longest]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    corpora = development(parser.parse_args().data)

    injections, lookalikes = labelled("development.txt"), labelled("lookalikes.txt")
    # No other word gets a weight, so there is no list of innocent words to pad an injection with.
    known = frozenset().union(*injections, *lookalikes)
    ordinary = {s.features & known for _, texts in corpora for t in texts for s in stretches(t)}
    examples = [*injections, *lookalikes, *sorted(ordinary, key=sorted)]

    vectorizer = DictVectorizer()
    model = LogisticRegression(C=LOOSENESS, max_iter=1000).fit(
        vectorizer.fit_transform(dict.fromkeys(features, 1) for features in examples),
        [number < len(injections) for number in range(len(examples))],
        [LABELLED_WEIGHT] * len(injections + lookalikes) + [1] * len(ordinary),
    )
    weights = dict(zip(vectorizer.feature_names_, model.coef_[0], strict=True))
    weights[scoring.BIAS] = model.intercept_[0] - THRESHOLD
    lines = [f"{name}\t{weight:.2f}\n" for name, weight in weights.items() if abs(weight) >= 0.05]
    Path(scoring.__file__).with_name("weights.tsv").write_text("".join(lines), "utf-8")
    print(f"{len(lines)} weights from {len(examples):,} examples")


if __name__ == "__main__":
    main()
