"""Fit the shipped calibration: `python -m benchmarks.search.fit DATA`.

Every question is asked once with its answer present and once with it removed, so confidence
assumes that half of what people ask is not written down.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import rag_index
from benchmarks.search import episodes, sets
from rag_index.calibration import Example, fit
from rag_index.evaluation import Trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/search"))
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()

    examples: list[Example] = []
    with episodes.remembering_index(options.work, options.threads) as index:
        for questions in sets.fitting(options.data):
            episodes.fill(index, questions)
            for wiki, count in _plan(questions).items():
                some = replace(questions, cases=questions.cases[:count])
                examples += [
                    (result.evidence, Trial.of(case, result).right)
                    for removed in (False, True)
                    for case, result in episodes.ask(index, some, removed=removed, wiki=wiki)
                    if result.evidence
                ]
        calibration = fit(examples, index.encoders.identity)
    calibration.write(Path(rag_index.__file__).with_name("calibration.json"))
    print(calibration)


def _plan(questions: sets.QuestionSet) -> dict[episodes.Wiki, int]:
    """How many questions to ask of each kind of wiki. SQuAD would otherwise outweigh the rest."""
    count = len(questions.cases)
    if questions.name == "squad2-en":
        return {"whole": count, "misleading": count // 6}
    return {"whole": count, "random": count, "misleading": count // 2}


if __name__ == "__main__":
    main()
