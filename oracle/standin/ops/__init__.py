"""The machine, speech, installing and releasing. docs/ops.md specifies them."""
