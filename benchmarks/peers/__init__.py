"""Other memory systems. They run in an environment of their own, with telemetry off."""
