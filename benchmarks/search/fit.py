"""Fit the shipped calibration: `python -m benchmarks.search.fit DATA`.

As many questions are asked with their answer present as with no answer to be found, so confidence
assumes that half of what people ask is not written down.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import rag_index
from benchmarks.search import episodes, sets
from rag_index import Index
from rag_index.calibration import Example, fit
from rag_index.companies import Company, built_in, trials
from rag_index.evaluation import Trial

_WIKI = "handbook-tlroadmap-ru"
_SHARES: dict[episodes.Wiki, float] = {
    "whole": 1 / 2,
    "neighbours": 1 / 10,
    "random": 1 / 10,
    "misleading": 1 / 10,
}
"""How much of each set is asked of each kind of wiki."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/search"))
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()

    with episodes.remembering_index(options.work, options.threads) as index:
        examples = [one for each in sets.fitting(options.data) for one in _examples(index, each)]
        wiki = Company.read(Path(__file__).with_name(_WIKI), options.data / _WIKI / "tree")
        examples += trials.examples(trials.trials(index.encoders, None, [*built_in(), wiki]))
        calibration = fit(examples, index.encoders.identity)
    calibration.write(Path(rag_index.__file__).with_name("calibration.json"))
    print(calibration)


def _examples(index: Index, questions: sets.QuestionSet) -> Iterator[Example]:
    episodes.fill(index, questions)
    for wiki, share in _SHARES.items():
        some = questions.sample(int(share * len(questions.cases)))
        present = some.where(answerable=True)
        for asked, removed in ((present, False), (some.sample(len(present.cases)), True)):
            for case, result in episodes.ask(index, asked, removed=removed, wiki=wiki):
                if result.evidence:
                    yield result.evidence, Trial.of(case, result).right


if __name__ == "__main__":
    main()
