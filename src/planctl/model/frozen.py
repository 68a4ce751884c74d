"""The base of the model's immutable classes."""


class Frozen:
    """A subclass's `__init__` fills `vars(self)`."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"cannot assign to {name!r}: a {type(self).__name__} is immutable")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)
