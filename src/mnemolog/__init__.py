"""Mnemolog: memory that can show its work. `api/public.py` lists the public names.

They are loaded when the first is asked for, so that a command pays only for what it uses.
"""

import os as _os
from importlib import import_module as _import_module
from typing import TYPE_CHECKING

# In a clone without symlinks, as on Windows, each layer's link is a plain file.
if _os.path.isfile(f"{__path__[0]}/api"):  # noqa: PTH113 - pathlib is slow to import
    __path__.append(f"{__path__[0]}/../..")

if TYPE_CHECKING:
    from mnemolog.api.public import *  # noqa: F403
else:

    def __getattr__(name):
        public = _import_module("mnemolog.api.public")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module 'mnemolog' has no attribute {name!r}")
        return getattr(public, name)

    def __dir__():
        return __getattr__("__all__")
