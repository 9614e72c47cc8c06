"""A sample company, and a short story told through real signed requests."""
