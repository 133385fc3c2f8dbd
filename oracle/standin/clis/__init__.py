"""Other agents' command-line programs, run headless. docs/cli-runners.md specifies this package."""
