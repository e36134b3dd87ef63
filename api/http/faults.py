"""Logs an error that nobody foresaw, for the service and Atlas alike."""

import logging
import traceback

_logger = logging.getLogger(__name__)


def reported(error: Exception) -> str:
    """Gives what the caller is told. The error's message may quote content, so it goes nowhere."""
    place = "".join(traceback.format_tb(error.__traceback__))
    _logger.error("A request failed with %s\n%s", type(error).__name__, place)
    return "The service failed. Its log says where."
