"""The backend's own `api` package. Mnemolog's is `mnemolog.api`, so the two do not clash."""
