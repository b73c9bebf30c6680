"""How an operation says no."""

from config.language import Language
from config.texts import Text


class Refusal(Exception):
    """Nothing was changed, and this is why."""

    def __init__(self, why: Text, **values: object) -> None:
        self.why = why
        self.values = values

    def words(self, language: Language) -> str:
        """As plain text."""
        return self.why(language, **self.values)
