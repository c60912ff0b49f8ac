def chunked(items, size):
    raise NotImplementedError
