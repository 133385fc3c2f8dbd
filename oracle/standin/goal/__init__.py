"""What the goal verifier is told, and what it answers. standin.tools.goal runs it."""
