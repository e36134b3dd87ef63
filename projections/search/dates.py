def days_mentioned(text: str, words: list[str], today: int) -> list[tuple[int, int]]:
    return []
