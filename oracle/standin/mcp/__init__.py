"""Tools of other programs, reached by the Model Context Protocol. docs/tai/mcp.md specifies them."""
