"""The words by which text on screen is found."""

import re
from itertools import pairwise

from whowhere_core.names import fold

# Thai, Lao, Myanmar, Khmer, kana and ideographs, which are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_TOKEN = re.compile(f"[{_UNSPACED}]|[^{_UNSPACED} ]+")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]{{2,}}")
_LONGEST_WORD = 100


def tokens_of(text: str) -> list[str]:
    """Folded words, in order. In a script without spaces each character is one."""
    return _TOKEN.findall(fold(text))


def words_of(text: str) -> set[str]:
    """Pairs of unspaced characters count too, so that a search keeps their order."""
    # Folding joins what an apostrophe parts, and `l'Élysée` should be found by `Élysée`.
    tokens = tokens_of(re.sub("['’]", " ", text))
    pairs = (a + b for run in _UNSPACED_RUN.findall(fold(text)) for a, b in pairwise(run))
    return {word[:_LONGEST_WORD] for word in (*tokens, *pairs)}
