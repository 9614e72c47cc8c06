"""Editions of one document, and which of them is in force.

`clues` reads what a text says about itself, and `names` what its title and path do. `families`
compares all of a collection's documents, and gives each its `status`. `choice` applies that to the
candidates of one search.
"""
