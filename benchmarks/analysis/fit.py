"""Fit the weights that score sentences, and write them to gateway/analysis/notes/weights.json.

    python -m benchmarks.analysis.fit AMI_FOLDER

It reads only AMI's training meetings and meetings/fit.txt. The latter set the thresholds for
stated tasks and decisions, since a wrong one is plainer to see in an orderly meeting.
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.analysis import corpora
from benchmarks.analysis.corpora import Meeting
from gateway.analysis import notes
from gateway.analysis.notes.remarks import Remark, remarks
from gateway.analysis.notes.speaker_names import SpeakerNames
from gateway.analysis.speech import spoken
from gateway.analysis.transcript import TAIL_LINES

# AMI labels few of its plain promises and requests, so alone it teaches that they are not tasks.
BUSINESS_WEIGHT = 4
THRESHOLDS = np.arange(0.04, 0.5, 0.01)

Example = tuple[Remark, frozenset[str]]


def examples(meetings: Iterable[Meeting]) -> list[Example]:
    found = []
    for meeting in meetings:
        tail, roster = [], SpeakerNames(meeting.people)
        for request in meeting.requests():
            lines = spoken(request)
            for remark in remarks([*tail, *lines], roster):
                if remark.line not in tail:
                    said = meeting.said[corpora.segment_number(remark.line.ts)]
                    found.append((remark, said.kinds))
            tail = lines[-TAIL_LINES:]
    return found


def fit(kind: str, ami: list[Example], business: list[Example]) -> dict:
    ami, business = ([e for e in rows if e[0].may_be(kind)] for rows in (ami, business))
    vectors = DictVectorizer(sparse=False).fit(
        [dict.fromkeys(r.features, 1) for r, _ in ami + business]
    )

    def arrays(rows: list[Example]) -> tuple[np.ndarray, np.ndarray]:
        features = vectors.transform([dict.fromkeys(remark.features, 1) for remark, _ in rows])
        return features, np.array([kind in kinds for _, kinds in rows])

    model = LogisticRegression(C=0.5, max_iter=1000).fit(
        *arrays(ami + business), sample_weight=[1] * len(ami) + [BUSINESS_WEIGHT] * len(business)
    )

    features, truth = arrays(business or ami)
    picked = model.predict_proba(features)[:, 1] >= THRESHOLDS[:, None]
    f1 = 2 * (picked & truth).sum(axis=1) / (picked.sum(axis=1) + truth.sum())
    # The lowest that is nearly best: wording that the examples lack scores low, not high.
    best = int(np.argmax(f1 >= 0.98 * f1.max()))
    weights = zip(vectors.feature_names_, model.coef_[0].round(2).tolist(), strict=True)
    return {
        "threshold": round(THRESHOLDS[best], 2),
        "bias": round(model.intercept_[0], 2),
        "weights": {name: weight for name, weight in weights if abs(weight) >= 0.05},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ami", type=Path, help="the folder with AMI's meetings.jsonl")
    folder = parser.parse_args().ami
    train = examples(corpora.ami(folder, "train"))
    # A task is a task in the first minute as in the thirtieth.
    business = examples(m.later(s) for m in corpora.business("fit") for s in (0, 1500))
    fitted = {
        "stated_task": fit("action_item", train, business),
        # Loose talk as a meeting closes. This threshold was chosen on AMI's development meetings.
        "handed_out_task": fit("action_item", train, []) | {"threshold": 0.1},
        "decision": fit("decision", train, business),
        "key_point": fit("key_point", train, []),
    }
    target = Path(notes.__file__).with_name("weights.json")
    target.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
