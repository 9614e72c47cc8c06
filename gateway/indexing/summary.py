"""A sync's report in words."""

from gateway.i18n import say
from gateway.people import snapshots
from rag_index.formats.content import tidy
from rag_index.sync_report import FileProblem, SetAside, SyncReport
from rag_index.text import Language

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
    lines += [f"set aside: {_name(each)}: {why(each, 'en')}" for each in report.set_aside]
    if report.skipped:
        kinds = sorted(report.skipped.items(), key=lambda item: -item[1])
        lines.append("not documents: " + ", ".join(f"{count} {kind}" for kind, count in kinds))
    # File names may hold line breaks and terminal escapes.
    return "\n  ".join(map(tidy, [f"{head}, {report.seconds:.1f} s", *lines]))


def why(aside: SetAside, language: Language) -> str:
    others = ", ".join(aside.others)
    cause = say(f"edition.{aside.cause}", language, day=aside.day)
    return f"{cause} ({say('edition.see', language, others=others)})" if others else cause


def _name(named: FileProblem | SetAside) -> str:
    """A wiki page's path is a number."""
    is_telling = not named.title or (isinstance(named, SetAside) and not named.path[-1].isdigit())
    return named.path if is_telling else f"{named.path} ({named.title})"
