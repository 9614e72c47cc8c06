"""A sync's report in words."""

from gateway.people import snapshots
from rag_index.formats.content import tidy
from rag_index.sync_report import FileProblem, SyncReport

_KINDS = {
    "unread": "not read",
    "partial": "read in part",
    "hidden": "hidden",
    "outdated": "not updated",
}


def describe(report: SyncReport) -> str:
    noun = "account" if report.source == snapshots.LDAP else "document"
    noun += "" if report.documents == 1 else "s"
    counts = {
        "added": report.added,
        "updated": report.updated,
        "removed": report.removed,
        "with new rights": report.rights_changed,
        "still to read": report.pending,
    }
    changes = ", ".join(f"{count} {label}" for label, count in counts.items() if count)
    head = f"{report.collection}/{report.source}: {report.documents} {noun}"
    head += f" ({changes})" if changes else ""
    lines = [f"FAILED: {failure}" for failure in report.failures]
    lines += [f"CHECK: {caution}" for caution in report.new_cautions]
    lines += [f"{_KINDS[p.kind]}: {_name(p)}: {p.cause}" for p in report.problems]
    if report.skipped:
        kinds = sorted(report.skipped.items(), key=lambda item: -item[1])
        lines.append("not documents: " + ", ".join(f"{count} {kind}" for kind, count in kinds))
    # File names may hold line breaks and terminal escapes.
    return "\n  ".join(map(tidy, [f"{head}, {report.seconds:.1f} s", *lines]))


def _name(problem: FileProblem) -> str:
    return f"{problem.path} ({problem.title})" if problem.title else problem.path
