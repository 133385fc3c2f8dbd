def clip(text: str, limit: int = 3) -> str:
    if limit < 0:
        raise ValueError("negative limit")
    return text[:limit]


def describe(data: bytes, ratio: float) -> dict:
    return {"size": len(data), "data": data, "ratio": ratio, "rest": [None, True]}


def later(text: str) -> str:
    return text
