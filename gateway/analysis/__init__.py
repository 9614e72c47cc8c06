"""Meeting analysis: compliance findings, and notes for the whole meeting.

`drafting` does a request's slow work and writes nothing; `settling` commits it and words the
reply; `background` finishes what the model could not do in time.
"""

from gateway.analysis.forgetting import erase
from gateway.analysis.service import FALLBACK_SECONDS, Analysis

__all__ = ["FALLBACK_SECONDS", "Analysis", "erase"]
