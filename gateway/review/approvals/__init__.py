"""Items that wait for a person: holding, listing and deciding them, and telling the asker."""
