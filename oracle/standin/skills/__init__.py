"""Folders of instructions that the model loads when it needs them. docs/tai/skills.md specifies them."""
