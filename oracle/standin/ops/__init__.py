"""The machine, speech, installing and releasing. docs/tai/ops.md specifies them."""
