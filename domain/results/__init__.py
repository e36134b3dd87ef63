"""What reads and writes give back. All of it is frozen."""
