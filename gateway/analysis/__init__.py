"""Meeting analysis: compliance findings, and notes for the whole meeting.

`prepare` does a request's slow work and writes nothing; `commit` stores it and words the reply;
`model.worker` finishes what the model could not do in time.
"""

from gateway.analysis.retention import erase
from gateway.analysis.service import FALLBACK_SECONDS, Analysis

__all__ = ["FALLBACK_SECONDS", "Analysis", "erase"]
