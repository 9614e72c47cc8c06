"""What a participant can mean."""

from dataclasses import dataclass
from enum import StrEnum


class Mood(StrEnum):
    """What a phrase does with the control that it names."""

    DO = "do"
    REFUSE = "refuse"
    """Asks that something not be done."""
    HOW = "how"
    STATUS = "status"
    OTHERS = "others"
    """About another participant, which no tool can serve."""
    LATER = "later"
    """For another time, or on a condition."""
    UNSUPPORTED = "unsupported"
    """Something in the call that has no tool."""
    HELP = "help"
    OTHER = "other"
    """Not about the call's controls at all."""
    UNSURE = "unsure"
    """Perhaps a command, but not clear enough to act on."""


class Control(StrEnum):
    MIC = "mic"
    CAMERA = "camera"
    SCREEN = "screen"
    RECORDING = "recording"
    BLUR = "blur"
    HAND = "hand"
    CHAT = "chat"
    MESSAGE = "message"
    FILES = "files"
    PARTICIPANTS = "participants"
    NOTES = "notes"
    SETTINGS = "settings"
    WINDOW = "window"
    """On is restored, off is minimised."""
    FULLSCREEN = "fullscreen"
    NEWTAB = "newtab"
    INVITE = "invite"


class Direction(StrEnum):
    ON = "on"
    OFF = "off"
    FLIP = "flip"


@dataclass(frozen=True, slots=True)
class Intent:
    """One thing that was meant, before it meets the call's state and the permissions."""

    mood: Mood
    control: Control | None = None
    direction: Direction | None = None
    text: str = ""
    """The dictated words of a chat message."""

    @property
    def labels(self) -> tuple[StrEnum, ...]:
        return tuple(filter(None, (self.mood, self.control, self.direction)))


class Subject(StrEnum):
    """What can be asked about the meeting."""

    MISSED = "missed"
    SUMMARY = "summary"
    DECISIONS = "decisions"
    TASKS = "tasks"
    MY_TASKS = "my_tasks"
    RISKS = "risks"
    QUESTIONS = "questions"


@dataclass(frozen=True, slots=True)
class MeetingQuestion:
    subjects: tuple[Subject, ...]
    topic: tuple[str, ...] = ()
    """The words that narrow it, such as "budget" or a name."""
    is_certain: bool = True
    """If not, it is for the documents unless the notes speak of its topic."""


@dataclass(frozen=True, slots=True)
class Reading:
    """All that one message means."""

    intents: tuple[Intent, ...] = ()
    question: str = ""
    """The part that is for the company's documents."""
    sure: bool = True
    """False when a language model might read it better."""
    about_meeting: MeetingQuestion | None = None
    """The part that is for the meeting's notes."""
    if_noted: "Reading | None" = None
    """What it means instead, if that part is not certain and the notes speak of its topic."""
