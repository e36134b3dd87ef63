"""The HTTP service, to run or to mount. Needs the `server` extra."""

from mnemolog.api.http.principal import Principal
from mnemolog.api.http.tokens import Token, Tokens
from mnemolog.api.service import create_app

__all__ = ["Principal", "Token", "Tokens", "create_app"]
