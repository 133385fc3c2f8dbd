def size(text):
    return len(text.encode(errors="replace"))


def same(number):
    return number
