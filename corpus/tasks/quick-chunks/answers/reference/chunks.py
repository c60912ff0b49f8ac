def chunked(items, size):
    if size < 1:
        raise ValueError("size must be 1 or more")
    values = list(items)
    return [values[start : start + size] for start in range(0, len(values), size)]
