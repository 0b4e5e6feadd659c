"""`tumble learn`."""


def learn() -> None:
    raise NotImplementedError
