"""The HTTP service. `app.create_app` builds it; the guard and the tokens need no web framework."""
