"""Tools of other programs, reached by the Model Context Protocol. docs/mcp.md specifies them."""
