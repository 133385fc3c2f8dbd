"""The client of an OpenAI-compatible endpoint. docs/tai/models.md specifies it."""
