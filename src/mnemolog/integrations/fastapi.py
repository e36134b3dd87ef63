"""The HTTP service, to run or to mount. Needs the `server` extra."""

from mnemolog.api.service import create_app
from mnemolog.api.tokens import Principal, Token, Tokens

__all__ = ["Principal", "Token", "Tokens", "create_app"]
