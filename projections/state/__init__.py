"""What events are folded into, and the view of that at a cut."""
