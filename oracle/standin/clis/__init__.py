"""Other agents' command-line programs, run headless. docs/tai/cli-runners.md specifies this package."""
