"""Knowing an erased name again, from keyed digests alone."""

import hmac
from collections.abc import Iterable

from whowhere_core.people.tables import Erasure
from whowhere_core.search.words import tokens_of

_LONGEST_NAME_TOKENS = 7
_RUN_TOGETHER = 10
"""A word this long may be a whole name that lost its spaces."""


def digest(secret: str, tokens: Iterable[str]) -> str:
    """Without spaces, which OCR may have dropped."""
    return hmac.digest(bytes.fromhex(secret), "".join(tokens).encode(), "sha256")[:16].hex()


class ErasedNames:
    """Tells whether a text is an erased name, without knowing any."""

    def __init__(self, erasures: Iterable[Erasure]) -> None:
        self._erasures = {(e.secret, value): e for e in erasures for value in e.digests}
        self._secrets = {secret for secret, _ in self._erasures}

    def whose(self, name: str | None) -> Erasure | None:
        return self._find([tokens_of(name or "")])

    def within(self, line: str) -> Erasure | None:
        """A name of one word counts only as a whole line: it may be part of someone else's."""
        tokens = tokens_of(line)
        runs = (
            tokens[first : first + length]
            for length in range(2, _LONGEST_NAME_TOKENS + 1)
            for first in range(len(tokens) - length + 1)
        )
        return self._find(
            [tokens, *runs, *([token] for token in tokens if len(token) >= _RUN_TOGETHER)]
        )

    def _find(self, spellings: list[list[str]]) -> Erasure | None:
        keys = ((s, digest(s, tokens)) for s in self._secrets for tokens in spellings)
        return next((self._erasures[key] for key in keys if key in self._erasures), None)
