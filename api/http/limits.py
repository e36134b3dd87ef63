"""The largest request and page. The engine's own limits hold within these."""

BODY_BYTES = 8 * 1024 * 1024
BATCH = 1000
PAGE = 1000
DEFAULT_PAGE = 100
