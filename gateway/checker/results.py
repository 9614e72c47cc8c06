"""What a check found, for a person, a script or a CI server."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from enum import StrEnum
from xml.etree import ElementTree

from gateway.contract import Route


class Level(StrEnum):
    REJECTED = "rejected"
    """AGIL would discard the reply, or an action in it."""
    INSECURE = "insecure"
    """AGIL would be content, but so would an impostor."""
    ADVICE = "advice"


@dataclass(frozen=True, slots=True)
class Problem:
    level: Level
    seen: str
    consequence: str
    fix: str

    def lines(self) -> list[str]:
        # `seen` can quote the endpoint, whose control characters must not reach a terminal or XML.
        seen = "".join(char if char.isprintable() else " " for char in self.seen)
        return [f"{self.level}: {seen}", f"  effect: {self.consequence}", f"  fix: {self.fix}"]


@dataclass(frozen=True, slots=True)
class CaseResult:
    route: Route
    name: str
    problems: tuple[Problem, ...] = ()
    skipped: str | None = None
    """Why the case did not run."""
    seconds: float = 0

    @property
    def status(self) -> str:
        """`passed`, `skipped`, or the gravest level found."""
        levels = {problem.level for problem in self.problems}
        return "skipped" if self.skipped else next((x for x in Level if x in levels), "passed")

    def fails(self, strict: bool) -> bool:
        return any(strict or problem.level is not Level.ADVICE for problem in self.problems)


@dataclass(frozen=True, slots=True)
class Report:
    cases: tuple[CaseResult, ...]
    strict: bool = False
    """Count advice as failure."""

    @property
    def ok(self) -> bool:
        return not any(case.fails(self.strict) for case in self.cases)

    @property
    def counts(self) -> Counter[str]:
        return Counter(case.status for case in self.cases)

    def as_json(self) -> str:
        cases = [asdict(case) | {"status": case.status} for case in self.cases]
        return json.dumps({"ok": self.ok, "counts": self.counts, "cases": cases}, indent=2)

    def as_junit(self) -> bytes:
        root = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name="agil-contract",
            tests=str(len(self.cases)),
            failures=str(sum(case.fails(self.strict) for case in self.cases)),
            skipped=str(self.counts["skipped"]),
        )
        for case in self.cases:
            node = ElementTree.SubElement(
                suite, "testcase", classname=case.route, name=case.name, time=f"{case.seconds:.3f}"
            )
            lines = [line for problem in case.problems for line in problem.lines()]
            if case.skipped:
                ElementTree.SubElement(node, "skipped", message=case.skipped)
            elif case.fails(self.strict):
                failure = ElementTree.SubElement(
                    node, "failure", message=lines[0], type=case.status
                )
                failure.text = "\n".join(lines)
            elif lines:
                ElementTree.SubElement(node, "system-out").text = "\n".join(lines)
        ElementTree.indent(root)
        document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
        return document
