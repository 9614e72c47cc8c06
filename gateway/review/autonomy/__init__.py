"""What decisions teach the gate: trust by intent, and the sentences that were rejected."""
