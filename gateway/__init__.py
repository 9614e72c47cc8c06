"""AI endpoints for AGIL Calls, with human review."""
