"""Tells the runner's search what the reference does with an input. Its process compares nothing.

rewrite.py adds probes to a file's syntax tree, and functions.py swaps the result into the functions that get
called. As a call runs, probes.py records its features and events, with regexes.py for regular expressions.
hints.py turns the events into edits to try. clock.py fixes the time. flips.py changes what a call
does, to find the cause of a difference. server.py answers the runner, in the processes of fork.py.

A site is a place in the source, as a multiple of 256. A feature is a site plus a detail, which says what
happened there. Detail 0 means that a statement began.
"""
