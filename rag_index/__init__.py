"""Permission-aware search over Russian and English documents."""
