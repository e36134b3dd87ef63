"""The routes, by subject. Each is named for the method that it calls."""
