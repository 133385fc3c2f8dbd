"""The tai command. A module here adds a sub-command by an entry in main.COMMANDS."""
