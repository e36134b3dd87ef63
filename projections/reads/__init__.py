"""The questions that are asked of a state, at one cut."""
