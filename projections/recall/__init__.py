"""From a query to a prompt: ranking, the profile and packing."""
