"""`python -m mnemolog.api.cli`, for where the script is not on the path."""

from mnemolog.api.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
