"""The tools that a repository declares in .adh/tools.json, and the log of their runs."""
