"""A tenant's rules, checked against speech and chat."""
