"""Fit the weights that score sentences, and write them to gateway/analysis/notes/weights.json.

    python -m benchmarks.analysis.fit AMI_FOLDER

The weights come from AMI's training meetings and meetings/fit.txt. AMI's development meetings
only set the thresholds; its test meetings and meetings/report.txt are never read here.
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
from gateway.analysis.notes.roster import Roster
from gateway.analysis.speech import spoken
from gateway.analysis.transcript import TAIL_LINES

# AMI labels few of its plain promises and requests, so alone it teaches that they are not tasks.
BUSINESS_WEIGHT = 4
THRESHOLDS = np.arange(0.04, 0.5, 0.01)

Example = tuple[Remark, frozenset[str]]


def examples(meetings: Iterable[Meeting]) -> list[Example]:
    found = []
    for meeting in meetings:
        tail, roster = [], Roster(meeting.people)
        for request in meeting.requests():
            lines = spoken(request)
            for remark in remarks([*tail, *lines], roster):
                if remark.line not in tail:
                    said = meeting.said[corpora.segment_number(remark.line.ts)]
                    found.append((remark, said.kinds))
            tail = lines[-TAIL_LINES:]
    return found


def fit(kind: str, ami: list[Example], business: list[Example], dev: list[Example]) -> dict:
    ami, business, dev = ([e for e in rows if e[0].may_be(kind)] for rows in (ami, business, dev))
    vectors = DictVectorizer(sparse=False).fit(
        [dict.fromkeys(r.features, 1) for r, _ in ami + business]
    )

    def arrays(rows: list[Example]) -> tuple[np.ndarray, np.ndarray]:
        features = vectors.transform([dict.fromkeys(remark.features, 1) for remark, _ in rows])
        return features, np.array([kind in kinds for _, kinds in rows])

    model = LogisticRegression(C=0.5, max_iter=1000).fit(
        *arrays(ami + business), sample_weight=[1] * len(ami) + [BUSINESS_WEIGHT] * len(business)
    )

    def f1(rows: list[Example]) -> np.ndarray:
        features, truth = arrays(rows)
        picked = model.predict_proba(features)[:, 1] >= THRESHOLDS[:, None]
        return 2 * (picked & truth).sum(axis=1) / (picked.sum(axis=1) + truth.sum())

    # Each kind of meeting counts by how near it comes to its own best.
    curves = [f1(rows) for rows in (dev, business) if rows]
    best = int(np.argmax(sum(curve / curve.max() for curve in curves)))
    print(kind, f"threshold {THRESHOLDS[best]:.2f}, F1", *(f"{c[best]:.3f}" for c in curves))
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
    train, dev = examples(corpora.ami(folder, "train")), examples(corpora.ami(folder, "dev"))
    # A task is a task in the first minute as in the thirtieth.
    business = examples(m.later(s) for m in corpora.business("fit") for s in (0, 1500))
    fitted = {
        "action_item": fit("action_item", train, business, dev),
        "decision": fit("decision", train, business, dev),
        "key_point": fit("key_point", train, [], dev),
    }
    target = Path(notes.__file__).with_name("weights.json")
    target.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
