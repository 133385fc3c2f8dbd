"""What agents use but do not own: the environment, time, ids, the user and ports."""
