"""Editions of one document, and which of them is in force.

`clues` reads what a text says about itself, by its `phrases` and `dates`, and `names` what its
title and path do. `families` compares a collection's documents by `pairs` and `repeals`, and gives
each its `status`. `choice` applies that to the candidates of one search.
"""
