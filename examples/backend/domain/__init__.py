"""The backend's own `domain` package."""
