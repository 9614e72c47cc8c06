"""One meeting inside one transaction: the model's results pass the gate here, and events leave."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import TypeAdapter
from sqlalchemy import Connection

from gateway import origins
from gateway.analysis import store
from gateway.analysis.compliance import findings
from gateway.analysis.compliance.findings import Breach
from gateway.analysis.model import queue
from gateway.analysis.model.analyst import as_read, rule_names
from gateway.analysis.model.tasks import (
    Condensing,
    Judged,
    Judging,
    Noting,
    PolicyViolation,
    Prose,
    Result,
    Task,
)
from gateway.analysis.notes import rendering
from gateway.analysis.notes.note import BatchRange, Paragraph
from gateway.analysis.personal import mask
from gateway.analysis.speech import short_digest
from gateway.analysis.store import StoredMeeting
from gateway.analysis.views import FindingView
from gateway.contract import Notes
from gateway.delivery import Outbox
from gateway.drafts import Draft, Engine
from gateway.i18n import say
from gateway.review import Review
from gateway.review.approvals.items import Kind
from gateway.review.approvals.meetings import MeetingText
from gateway.review.gate import Facts, Reason

_PARAGRAPH = TypeAdapter(Paragraph)
_CONDENSE_AT = 10
_CONDENSED = 6


def take_approved(conn: Connection, record: StoredMeeting, review: Review) -> set[str]:
    """Give the notes the held prose that stands accepted now, and no other. Returns its ids."""
    notes = record.notes
    if not notes.held:
        return set()
    items = review.meetings.items_of(conn, record.meeting, Kind.MEETING_PROSE)
    held = [
        (each, _PARAGRAPH.validate_python(each.data)) for each in items if each.id in notes.held
    ]
    ids = {paragraph.id for _, paragraph in held}
    notes.paragraphs = [each for each in notes.paragraphs if each.id not in ids]
    for item, paragraph in held:
        if item.text:
            notes.write(replace(paragraph, text=mask(item.text)))
    accepted = ids.intersection(each.id for each in notes.paragraphs)
    # Any decision may be withdrawn. Only what was overturned or crowded out must never return.
    notes.held = [item.id for item, paragraph in held if not item.text or paragraph.id in accepted]
    return accepted


class MeetingState:
    """The caller holds the room's lock, and ends with `close`."""

    def __init__(
        self, conn: Connection, record: StoredMeeting, review: Review, outbox: Outbox, now: float
    ) -> None:
        self._conn = conn
        self._record = record
        self._review = review
        self._outbox = outbox
        self._now = now
        self._id = record.meeting.id
        self._new: list[Breach] = []
        self.holds: dict[str, tuple[Reason, ...]] = {}
        """The approvals made here."""
        self._accepted = take_approved(conn, record, review)

    @property
    def reasons(self) -> tuple[Reason, ...]:
        return tuple(reason for reasons in self.holds.values() for reason in reasons)

    def report(self, breaches: Sequence[Breach]) -> None:
        if new := store.unknown(self._conn, self._id, breaches):
            store.add_findings(self._conn, self._record.meeting, new)
            self._new += new

    def postpone(self, tasks: Sequence[Task]) -> None:
        self.give_up(queue.add(self._conn, self._id, tasks, self._now))

    def give_up(self, tasks: Sequence[Task]) -> None:
        """Lost notes leave the quoted ones in place. A lost check must be told."""
        if lost := [task for task in tasks if isinstance(task, Judging)]:
            names = rule_names(clause for task in lost for clause in task.clauses)
            notice = findings.unchecked("model_failed", names, self._record.lang)
            first = lost[0].lines[0]
            self.report(
                [
                    Breach(
                        short_digest(names, first.key),
                        notice,
                        first.key,
                        None,
                        first.ts,
                        source="model",
                    )
                ]
            )

    def discard_prose_with_halves(self) -> None:
        """A model may have put such a half anywhere, so masking an ending is not enough."""
        record, meetings = self._record, self._review.meetings
        spoiled = [
            item.id
            for item in meetings.items_of(self._conn, record.meeting, Kind.MEETING_PROSE)
            if record.notes.may_hold_a_half(_PARAGRAPH.validate_python(item.data))
        ]
        meetings.discard(self._conn, record.meeting, spoiled)
        queue.drop(self._conn, self._id, "condensing")  # The next paragraph asks for it again.

    def accept(self, result: Result, engine: Engine) -> None:
        if isinstance(result, Judged):
            self._accept_violations(result, engine)
            return
        if isinstance(result.task, Noting) and not result.task.injected:
            self._record.notes.revise(result.picks, result.task.span)
        for prose in result.summary:
            self._accept_prose(result.task, prose, engine)

    def close(self, *, notes_changed: bool) -> Notes:
        """Save and publish. Returns the notes with the summary of the whole meeting."""
        record = self._record
        store.save_meeting(self._conn, record)
        notes = rendering.notes(record.notes, rendering.whole_summary(record.notes), record.lang)
        if self._new:
            views = [FindingView.of(breach).model_dump(exclude_none=True) for breach in self._new]
            self._publish("meeting.findings", {"findings": views})
        if notes_changed:
            self._publish("meeting.notes", {"notes": notes.model_dump(exclude_none=True)})
        return notes

    def _accept_violations(self, judged: Judged, engine: Engine) -> None:
        # The surest goes last, and so wins if the model named a line twice.
        violations = sorted(judged.violations, key=lambda violation: violation.confidence)
        by_key = {(found := self._breach(v, "judged")).key: (found, v) for v in violations}
        new = store.unknown(self._conn, self._id, [found for found, _ in by_key.values()])
        self.report([self._gated(*by_key[found.key], judged.task, engine) for found in new])
        if judged.rest:
            self.postpone([judged.rest])

    def _breach(self, violation: PolicyViolation, advice: str) -> Breach:
        line, lang = violation.line, self._record.lang
        found = findings.breach(
            violation.rule,
            line,
            line.text,
            say(f"analysis.{advice}", lang),
            lang,
            confidence=violation.confidence,
        )
        return replace(found, source="model")

    def _gated(
        self, found: Breach, violation: PolicyViolation, task: Judging, engine: Engine
    ) -> Breach:
        reasons = self._review.meetings.reasons(Facts(violation.confidence, False, task.injected))
        if not reasons:
            return found
        line, rule = violation.line, violation.rule
        at = task.lines.index(line)
        around = task.lines[max(0, at - 3) : at + 4]
        meeting = self._record.meeting
        held = MeetingText(
            Draft(line.text, violation.confidence, engine),
            reasons,
            heading=rule.name,
            transcript=as_read(around),
            speakers=meeting.people(other.speaker for other in around),
            data={"action": rule.action},
        )
        approval = self._review.meetings.hold_finding(self._conn, meeting, rule.id, line.key, held)
        if approval:
            self.holds[approval] = reasons
        flagged = replace(violation, rule=rule.model_copy(update={"action": "flag"}))
        return replace(self._breach(flagged, "unsure"), approval_id=approval)

    def _accept_prose(self, task: Noting | Condensing, prose: Prose, engine: Engine) -> None:
        notes, meeting = self._record.notes, self._record.meeting
        paragraph = _paragraph(task, prose)
        injected = isinstance(task, Noting) and task.injected
        reasons = self._review.meetings.reasons(Facts(None, prose.triggered, injected))
        if not reasons:
            notes.write(paragraph)
            # Mixed into other prose, an accepted paragraph could not be withdrawn.
            own = [each for each in notes.paragraphs if each.id not in self._accepted]
            crowded = len(own) >= _CONDENSE_AT
            if crowded and not queue.count(self._conn, self._id, "condensing"):
                self.postpone([Condensing(task.lang, own[:_CONDENSED])])
            return
        if isinstance(task, Noting):
            source, speakers = (
                as_read(task.sentences),
                meeting.people(s.speaker for s in task.sentences),
            )
        else:
            source = "\n".join(earlier.text for earlier in task.paragraphs)
            speakers = store.speakers(self._conn, self._id)
        held = MeetingText(
            Draft(paragraph.text, 1, engine),
            reasons,
            heading=say("analysis.summary", task.lang),
            transcript=source,
            speakers=speakers,
            data=_PARAGRAPH.dump_python(replace(paragraph, text=""), mode="json"),
        )
        approval = self._review.meetings.hold_prose(self._conn, meeting, paragraph.id, held)
        if approval and approval not in notes.held:
            notes.held.append(approval)
            self.holds[approval] = reasons

    def _publish(self, event: str, data: dict[str, object]) -> None:
        meeting = self._record.meeting

        def about() -> Iterator[str]:  # Read only if a webhook wants the event.
            yield origins.room(meeting.tenant, meeting.room_id)
            yield from store.speakers(self._conn, meeting.id)

        place = {"roomId": meeting.room_id, "roomName": meeting.room_name, "meetingId": meeting.id}
        self._outbox.publish(self._conn, meeting.tenant, event, place | data, about())


def _paragraph(task: Noting | Condensing, prose: Prose) -> Paragraph:
    if isinstance(task, Noting):
        first, last = task.sentences[0], task.sentences[-1]
        name = short_digest(first.id, last.id, *prose.cites)
        return Paragraph(name, prose.text, task.span, first.ts, last.ts, cites=prose.cites)
    parts = task.paragraphs
    return Paragraph(
        id=short_digest(*(part.id for part in parts)),
        text=prose.text,
        span=BatchRange(min(p.span.first for p in parts), max(p.span.last for p in parts)),
        first_ts=min(part.first_ts for part in parts),
        last_ts=max(part.last_ts for part in parts),
        condenses=tuple(part.id for part in parts),
        cites=prose.cites,
    )
