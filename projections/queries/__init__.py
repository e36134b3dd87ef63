"""What is worked out from a view: memories, history, health and plans of erasure."""
