"""The turn loop and the dispatch of tool calls. It never imports standin.tools, which builds on it."""
