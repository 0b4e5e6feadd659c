"""`tumble predict`."""


def predict() -> None:
    raise NotImplementedError
