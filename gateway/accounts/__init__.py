"""Reviewers: their roles, accounts, tokens, passwords and sessions."""
