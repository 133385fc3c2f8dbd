"""The built-in Python worker. docs/python-worker.md is its manual, and docs/protocol.md its contract.

The reference shares the interpreter and may patch anything, so what the transport needs is imported by
name, before any of the user's code runs.
"""
