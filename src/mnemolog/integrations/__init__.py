"""One module for each framework. Each is imported by name, and needs only its own extra."""
