"""Agents that nobody watches: sub-agents and scheduled jobs."""
