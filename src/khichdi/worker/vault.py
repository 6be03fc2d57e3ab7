"""The installation's one secret, and the keys that are derived from it."""

import hmac
import os
import secrets
from pathlib import Path
from typing import Self

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from filelock import FileLock

from khichdi.errors import KhichdiError
from khichdi.settings import Settings

KEY_FILE = "secret.key"
_NONCE_BYTES = 12


class Vault:
    def __init__(self, secret: str) -> None:
        def derive(purpose: str) -> bytes:
            return hmac.digest(secret.encode(), f"khichdi {purpose}".encode(), "sha256")

        self._cipher = AESGCM(derive("encryption"))
        self._lookup_key = derive("lookup")
        self._signing_key = derive("signing")
        self.operator_token = derive("operator token").hex()[:40]
        self.identity = derive("identity").hex()[:12]
        """Tells one key from another without giving either away."""

    @classmethod
    def open(cls, settings: Settings) -> Self:
        if settings.secret_key:
            return cls(settings.secret_key.get_secret_value())
        if settings.database_url and not settings.database_url.get_secret_value().startswith("sqlite"):
            raise KhichdiError("A shared database needs one key on every machine: set KHICHDI_SECRET_KEY.")
        return cls(_read_or_make_key(settings.make_data_dir() / KEY_FILE))

    def seal(self, text: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, text.encode(errors="surrogatepass"), None)

    def unseal(self, sealed: bytes) -> str:
        return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None).decode(errors="surrogatepass")

    def sign(self, claim: str) -> str:
        return hmac.digest(self._signing_key, claim.encode(), "sha256").hex()

    def digest(self, text: str) -> bytes:
        """For finding a stored text without decrypting any."""
        return hmac.digest(self._lookup_key, text.encode(errors="surrogatepass"), "sha256")[:16]


def _read_or_make_key(path: Path) -> str:
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            partial = path.with_suffix(".partial")
            partial.touch(mode=0o600)
            with partial.open("w") as file:
                print(secrets.token_urlsafe(32), file=file, flush=True)
                os.fsync(file.fileno())
            partial.replace(path)
        return path.read_text().strip()
