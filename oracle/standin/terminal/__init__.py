"""Programs beside the agent: tmux, a text user interface, and the sandbox."""
