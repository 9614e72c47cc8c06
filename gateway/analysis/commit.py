"""The quick half of a request: it joins the meeting in one transaction, which words the reply."""

import uuid
from dataclasses import dataclass, replace
from typing import TypeVar

from sqlalchemy import Connection

from gateway import origins
from gateway.analysis import late_masking, participants, store
from gateway.analysis.compliance import findings
from gateway.analysis.compliance.findings import Breach
from gateway.analysis.compliance.reviewed import as_reviewed
from gateway.analysis.meeting_state import MeetingState
from gateway.analysis.model import queue
from gateway.analysis.model.tasks import Noting, Task, Written
from gateway.analysis.notes import rendering
from gateway.analysis.notes.attendance import Attendance
from gateway.analysis.notes.note import BatchRange
from gateway.analysis.notes.running import RunningNotes
from gateway.analysis.prepare import Work
from gateway.analysis.room_memory import RoomMemory
from gateway.analysis.speech import Line, short_digest
from gateway.analysis.store import StoredMeeting
from gateway.analysis.transcript import masked_name
from gateway.config.analysis import AnalysisSettings
from gateway.contract import AnalysisRequest, AnalysisResponse, Finding, Lang, Notes
from gateway.delivery import Outbox
from gateway.drafts import Engine, Outcome, Reply
from gateway.review import Review
from gateway.review.approvals.meetings import Meeting
from gateway.runtime import Clock

T = TypeVar("T", bound=Task)


@dataclass(slots=True)
class Settlement:
    """A prepared batch. `commit` joins it to its meeting."""

    work: Work
    arrived: float
    options: AnalysisSettings
    model: Engine | None
    review: Review
    outbox: Outbox
    clock: Clock
    is_late: bool = False
    """AGIL already has its reply, so this one goes nowhere."""
    is_read_ahead: bool = False
    """It is from the transcript, which does not say who is there. It is also late."""

    def commit(self, conn: Connection) -> Reply:
        request, now = self.work.request, self.clock()
        key = store.room_key(request.tenant_id, request.room_id)
        erased = self._erased(conn, key)
        store.lock_room(conn, key)
        # Read again: another replica may have committed a batch since the draft was made.
        stored = store.load_room(conn, key)
        heard_at = None if self.is_read_ahead else now
        room = stored.resumed(request, self.work.speech, heard_at, self.options)
        is_past = self.is_late and stored.has_moved_past(self.work.speech)
        if erased:
            room.seal(line.key for line in self.work.batch.lines if line.speaker in erased)
            self.work = self.work.without(erased)
        batch = self.work.batch
        fresh = {line.key for line in room.fresh(batch.lines)}
        speech = [line for line in batch.lines if not line.chat and line.key in fresh]

        record = self._record(conn, room, now)
        record.cover(speech)
        state = MeetingState(conn, record, self.review, self.outbox, now)
        names = dict.fromkeys(batch.speakers) | {s.speaker: s.name for s in speech if s.speaker}
        store.add_speakers(conn, record.meeting, names)
        endings = self._earlier_endings(fresh)
        late_masking.mask_endings(conn, record.meeting, endings)
        number = self._take_attendance(record.notes.attendance, room, speech, is_past=is_past)
        span = self._take_notes(record.notes, fresh, number, is_past=is_past)
        if endings:
            state.discard_prose_with_halves()
        if self.model:
            self._take_model_work(state, span, self.model)
            room.policy = self.work.policy
        # Findings on an earlier meeting's speech are stored with that meeting.
        earlier = {line.key for line in batch.lines if line.ts <= room.began_after}
        unstored = {*room.sealed, *earlier.intersection(room.heard)}
        found = self._findings(conn, record, state, fresh, unstored)

        room.remember(batch.lines, batch.tail, now)
        if room.meeting == stored.meeting or not is_past:
            self._move_on(conn, record, stored, room, has_speech=bool(speech))
            store.save_room(conn, key, room, record.expires_at)
        else:  # It is of a meeting before the present one, which must go on.
            store.schedule_notice(conn, record.meeting.id, now)
        notes = state.close(notes_changed=bool(fresh and batch.extract.has_content))
        is_over = room.has_ended and not request.participants  # So nobody is shown it.
        shared = (notes.summary or "") if is_over else rendering.shared_summary(record.notes)
        return Reply(
            response(request, found, notes, shared, self._engine(record)),
            Outcome.HELD if state.holds else Outcome.ANSWERED,
            next(reversed(state.holds), None),
            state.reasons,
        )

    def _erased(self, conn: Connection, key: str) -> set[str | None]:
        """The speakers whose words were erased while the request was being worked on."""
        tenant, batch = self.work.request.tenant_id, self.work.batch
        speakers = {origins.person(tenant, each): each for each in batch.speakers}
        room = origins.room(tenant, self.work.request.room_id)
        erased = origins.erased_since(conn, tenant, self.arrived, [room, *speakers])
        if room in erased:
            return {None, *speakers.values()}
        withdrawn = store.withdrawals(conn, key)
        until = {id_: withdrawn[person] for person, id_ in speakers.items() if person in withdrawn}
        spoken = (line for line in (*batch.lines, *batch.tail) if not line.chat)
        too_early = {
            line.speaker for line in spoken if line.ts <= until.get(line.speaker or "", -1)
        }
        return too_early | {speakers[each] for each in erased}

    def _record(self, conn: Connection, room: RoomMemory, now: float) -> StoredMeeting:
        request, expires_at = self.work.request, now + self.options.retention_seconds
        old = store.load_meeting(conn, room.meeting) if room.meeting else None
        room.meeting = old.meeting.id if old else uuid.uuid4().hex
        name = old.meeting.room_name if old and self.is_read_ahead else request.room_name
        meeting = Meeting(request.tenant_id, request.room_id, room.meeting, masked_name(name))
        if old:
            lang = request.locale
            return replace(old, meeting=meeting, lang=lang, updated_at=now, expires_at=expires_at)
        record = StoredMeeting(meeting, request.locale, now, now, expires_at, RunningNotes())
        store.add_meeting(conn, record)
        return record

    def _move_on(
        self,
        conn: Connection,
        record: StoredMeeting,
        before: RoomMemory,
        room: RoomMemory,
        *,
        has_speech: bool,
    ) -> None:
        """Note who hosts this meeting, and when it and the one before count as ended."""
        now = record.updated_at
        if before.meeting and before.meeting != room.meeting:
            store.schedule_notice(conn, before.meeting, now)
        if has_speech:  # Whoever is in the room after the end came for another meeting.
            present = [] if room.has_ended else self.work.request.participants
            participants.add_hosts(conn, record.meeting, room, present, self.arrived)
        is_whole = room.has_ended and not self.is_read_ahead
        room.is_handed_over |= is_whole and not self.is_late
        wait = 0 if is_whole else self.options.idle_seconds
        store.schedule_notice(conn, record.meeting.id, now + wait)

    def _earlier_endings(self, fresh: set[str]) -> dict[str, str]:
        """Of lines that were stored before this batch showed what they began."""
        beginnings = self.work.batch.beginnings if fresh else {}
        return {key: ending for key, ending in beginnings.items() if ending and key not in fresh}

    def _take_attendance(
        self, attendance: Attendance, room: RoomMemory, speech: list[Line], *, is_past: bool
    ) -> int:
        """Returns the number of the batch to which this new `speech` belongs."""
        ahead = room.read_ahead_from
        if self.is_read_ahead:  # AGIL's next batch brings it again, and says who is there.
            if speech and ahead is None and not is_past:
                room.read_ahead_from = speech[0].ts
            return attendance.batch + 1
        present = [person.id for person in self.work.request.participants]
        if is_past:  # It may show that somebody was away, but not that they are back.
            return attendance.record(list(filter(attendance.is_here, present)), speech)
        # Only new speech shows that someone is here: they may have left after a resent line.
        if ahead is not None:
            speech = speech + [s for s in self.work.batch.lines if not s.chat and s.ts >= ahead]
        room.read_ahead_from = None
        return attendance.record(present, speech)

    def _take_notes(
        self, notes: RunningNotes, fresh: set[str], number: int, *, is_past: bool
    ) -> BatchRange:
        batch = self.work.batch
        # A moderator's rerun brings segments that AGIL had skipped, among ones that we have had.
        # We cannot tell who heard those, so they are only for those who were there throughout.
        newness = [line.key in fresh for line in batch.lines if not line.chat]
        overtaken = is_past or any(line.key not in fresh for line in batch.fresh if not line.chat)
        span = BatchRange(1 if overtaken or newness != sorted(newness) else number, number)
        if any(newness):
            notes.mask_endings(batch.beginnings, fresh)
            notes.absorb(batch.extract, span)
        return span

    def _take_model_work(self, state: MeetingState, span: BatchRange, model: Engine) -> None:
        for result in self.work.results:
            if isinstance(result, Written):
                result = replace(result, task=_placed(result.task, span))
            state.accept(result, model)
        state.postpone([_placed(task, span) for task in self.work.tasks])

    def _findings(
        self,
        conn: Connection,
        record: StoredMeeting,
        state: MeetingState,
        fresh: set[str],
        unstored: set[str],
    ) -> list[Finding]:
        work, meeting_id = self.work, record.meeting.id
        breaches = [b for b in work.batch.breaches if not b.chat or b.line_key in fresh]
        notices = list(work.batch.notices)
        if not self.model or work.too_much:
            notices += work.unchecked("model_failed" if self.model else "no_model")
        # Notices are stored too, once each, so that the meeting looks clean to no reviewer either.
        ts = record.updated_at * 1000
        lasting = [Breach(short_digest(notice.excerpt), notice, "", None, ts) for notice in notices]
        state.report([breach for breach in breaches if breach.line_key not in unstored] + lasting)
        if self.model and not work.too_much and queue.count(conn, meeting_id, "judging"):
            notices += work.unchecked("model_late")

        resent = [line.key for line in work.batch.lines if not line.chat and line.key not in fresh]
        candidates = [breach for breach in breaches if not breach.waits_for_a_reply]
        awaited = store.awaiting_reply(conn, meeting_id, resent)
        candidates += as_reviewed(conn, self.review.meetings, awaited, work.request.locale)
        found, sent = selected(candidates, notices, work.request.locale, self.options)
        if not self.is_late:
            store.mark_sent(conn, meeting_id, [b.key for b in sent if b.waits_for_a_reply])
        return found

    def _engine(self, record: StoredMeeting) -> Engine:
        took_part = self.work.results or record.notes.paragraphs
        if self.model and took_part and not self.work.failure:
            return self.model
        return local_engine(self.work.failure)


def _placed(task: T, span: BatchRange) -> T:
    return replace(task, span=span) if isinstance(task, Noting) else task


def local_engine(fallback: str | None) -> Engine:
    return Engine.local("rules and quotes", fallback)


def selected(
    breaches: list[Breach], notices: list[Finding], lang: Lang, options: AnalysisSettings
) -> tuple[list[Finding], list[Breach]]:
    if options.skip_findings_agil_makes:
        breaches = [breach for breach in breaches if not breach.agil_finds_it]
    return findings.for_reply(breaches, notices, lang)


def response(
    request: AnalysisRequest, found: list[Finding], notes: Notes, shared: str, engine: Engine
) -> AnalysisResponse:
    """`notes` have the whole meeting's summary. AGIL shows theirs to guests, so it is moved."""
    return AnalysisResponse(
        request_id=request.request_id,
        findings=found,
        summary=notes.summary,
        notes=notes.model_copy(update={"summary": shared}),
        provider=engine.provider,
        model=engine.model,
    )
