"""The errors that users can cause. Their messages are complete without a traceback."""


class TreewrightError(Exception):
    """Something that the user can mend."""


class InputError(TreewrightError):
    """A text or treebank cannot be used as it is."""


class ModelError(TreewrightError):
    """A model file cannot be opened, or the model cannot do what was asked."""
