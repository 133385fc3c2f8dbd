"""Folders of instructions that the model loads when it needs them. docs/skills.md specifies them."""
