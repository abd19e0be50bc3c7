"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """Control characters could move a terminal's cursor or turn a line around."""
    return "".join(
        letter if letter.isprintable() or letter == "\n" else " " if letter.isspace() else "?" for letter in text
    )


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(names: list[str], most: int = 5) -> str:
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} others"
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)
