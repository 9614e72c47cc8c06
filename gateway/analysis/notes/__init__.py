"""Meeting notes, quoted from the transcript."""
