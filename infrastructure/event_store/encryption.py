"""AES-GCM with one key per space, kept outside the database."""

import hmac
import os
import re
import secrets
import tempfile
import zlib
from pathlib import Path

from mnemolog.domain.errors import MissingExtra, MissingKey, StorageError
from mnemolog.infrastructure.database.files import sync_folder

_KEY_BYTES = 32
_NONCE_BYTES = 12
_CHECKSUM_BYTES = 4


class SpaceCipher:
    """Without a key, it passes data through. A label ties each ciphertext to its place."""

    def __init__(self, stream: str, key: bytes | None) -> None:
        self._stream = stream
        self._key = key or b""
        self.encrypts = key is not None
        if key is not None:
            require_encryption()
            from cryptography.hazmat.primitives.ciphers.aead import AESGCM

            if len(key) != _KEY_BYTES:
                raise MissingKey(
                    f"The key of stream {stream} is damaged. Restore it from a backup."
                )
            self._aes = AESGCM(key)

    def seal(self, data: bytes, label: str) -> bytes:
        if not self.encrypts:
            return data
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, data, f"{self._stream} {label}".encode())

    def blind(self, text: str) -> str:
        """A stable stand-in for a text, which says nothing of it to those without the key."""
        own_key = hmac.digest(self._key, b"blind", "sha256")
        return hmac.digest(own_key, text.encode(), "sha256")[:8].hex()

    def open(self, data: bytes, label: str) -> bytes:
        if not self.encrypts:
            return data
        from cryptography.exceptions import InvalidTag

        try:
            nonce, sealed = data[:_NONCE_BYTES], data[_NONCE_BYTES:]
            return self._aes.decrypt(nonce, sealed, f"{self._stream} {label}".encode())
        except (InvalidTag, ValueError):
            raise StorageError(
                f"Cannot decrypt {label} of stream {self._stream}: wrong key, or edited data"
            ) from None

    def seal_checked(self, data: bytes, label: str, seed: int) -> bytes:
        """For a cache, with a checksum that starts from `seed`."""
        return self.seal(_checksum(data, seed) + data, label)

    def open_checked(self, stored: object, label: str, seed: int) -> bytes | None:
        """What `seal_checked` was given, or None if it is damaged."""
        try:
            plain = self.open(stored, label) if isinstance(stored, bytes) else b""
        except StorageError:
            return None
        data = plain[_CHECKSUM_BYTES:]
        return data if plain[:_CHECKSUM_BYTES] == _checksum(data, seed) else None


def _checksum(data: bytes, seed: int) -> bytes:
    return zlib.crc32(data, seed).to_bytes(_CHECKSUM_BYTES)


def require_encryption() -> None:
    try:
        import cryptography  # noqa: F401
    except ImportError:
        raise MissingExtra.named("encryption", "Encryption") from None


class FolderKeys:
    """A `KeyStore` with one file for each space. `MemoryStore(keys=folder)` makes one for you.

    Back the folder up apart from the database. Without its key, a space cannot be read.

    Args:
        folder: Where the files go. If it is missing, it is made with the first key, for its owner
            only.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()

    def create(self, stream: str) -> bytes:
        """Give a stream's key. If it has none, first make one and write it to the disk.

        Args:
            stream: The id of a space's log, in hex.

        Raises:
            MissingKey: The folder cannot be read or written.
        """
        if key := self.get(stream):
            return key
        key = secrets.token_bytes(_KEY_BYTES)
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as file:
                file.write(key)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(self._path(stream))
            sync_folder(self.folder)
        except OSError as error:
            raise MissingKey(f"Cannot store a key in {self.folder}: {error.strerror}") from None
        return key

    def get(self, stream: str) -> bytes | None:
        """Give a stream's key, or None if it has no file.

        Args:
            stream: The id of a space's log, in hex.

        Raises:
            MissingKey: The file cannot be read.
        """
        try:
            return self._path(stream).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise MissingKey(f"Cannot read a key in {self.folder}: {error.strerror}") from None

    def destroy(self, stream: str) -> None:
        """Overwrite a stream's key and delete its file. Doing it twice is no error.

        Args:
            stream: The id of a space's log, in hex.

        Raises:
            StorageError: The file cannot be overwritten or deleted.
        """
        try:
            with self._path(stream).open("r+b") as file:
                file.write(bytes(_KEY_BYTES))
                file.flush()
                os.fsync(file.fileno())
            self._path(stream).unlink()
            sync_folder(self.folder)
        except FileNotFoundError:
            return
        except OSError as error:
            raise StorageError(f"Cannot destroy a key in {self.folder}: {error.strerror}") from None

    def _path(self, stream: str) -> Path:
        if not re.fullmatch("[0-9a-f]+", stream):
            raise StorageError("A stream id in this database is damaged")
        return self.folder / f"{stream}.key"
