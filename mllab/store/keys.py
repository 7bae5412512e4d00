"""The secrets of a share. Each follows from the one before, and none can be worked out backwards.

The sharer's key deletes it, the token in the link reads it, and the store knows only the name.
"""

import hashlib
import secrets


def new_key() -> str:
    return secrets.token_hex(16)


def token_of(key: str) -> str:
    return hashlib.sha256(f"token:{key}".encode()).hexdigest()[:32]


def name_of(token: str) -> str:
    return hashlib.sha256(f"name:{token}".encode()).hexdigest()[:40]
