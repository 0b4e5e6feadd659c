"""`tumble paper`."""


def paper() -> None:
    raise NotImplementedError
