"""What two spellings share."""

from difflib import SequenceMatcher


def shared_stem(source: str, target: str) -> tuple[int, int, int]:
    """The longest common substring: where it starts in each string, and its length."""
    if source == target:
        return 0, 0, len(source)
    match = SequenceMatcher(None, source, target, autojunk=False).find_longest_match()
    return match.a, match.b, match.size
