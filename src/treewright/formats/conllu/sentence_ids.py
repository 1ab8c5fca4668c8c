"""Keeps `sent_id` unique when several inputs are written to one output."""

import re


class SentenceIds:
    """Generates ids, and renames a given id that an earlier input has already used.

    Generated ids are kept as a range, so parsing raw text needs constant memory.
    """

    def __init__(self) -> None:
        self._input_number = 0
        self._input_number_by_id: dict[str, int] = {}
        self._sentence_number = 0
        self._generated = self._generated_for_earlier_inputs = range(0)

    def start_input(self) -> None:
        """Treat the following sentences as those of a new input."""
        self._input_number += 1
        self._generated_for_earlier_inputs = self._generated

    def assign_id(self, pieces: list[str], given_id: str | None) -> str:
        """Return a sentence's block. A generated id goes between the `pieces`, if several."""
        self._sentence_number += 1
        if len(pieces) > 1:
            while str(self._sentence_number) in self._input_number_by_id:
                self._sentence_number += 1
            first = self._generated.start or self._sentence_number
            self._generated = range(first, self._sentence_number + 1)
            return str(self._sentence_number).join(pieces)
        [block] = pieces
        if not given_id:
            return block
        unique_id = given_id
        if self._is_used_by_earlier_input(given_id):
            unique_id += f"-{self._input_number}"
            while unique_id in self._input_number_by_id:
                unique_id += f"-{self._input_number}"
            suffix = unique_id.removeprefix(given_id)
            # A k-best list has the id once for each tree, followed by the rank.
            block = re.sub(
                rf"(?m)^#\s*sent_id\s*=\s*{re.escape(given_id)}", rf"\g<0>{suffix}", block
            )
        self._input_number_by_id[unique_id] = self._input_number if unique_id == given_id else 0
        return block

    def _is_used_by_earlier_input(self, sentence_id: str) -> bool:
        if self._input_number_by_id.get(sentence_id, self._input_number) != self._input_number:
            return True
        is_number = sentence_id.isdecimal() and len(sentence_id) < 19 and sentence_id[0] != "0"
        return is_number and int(sentence_id) in self._generated_for_earlier_inputs
