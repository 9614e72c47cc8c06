"""The language model's part. It points at numbered lines; the code does the quoting."""
