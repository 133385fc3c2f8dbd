def size(text):
    return len(text)


def same(number):
    return number
