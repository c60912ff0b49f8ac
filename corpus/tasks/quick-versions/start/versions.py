def compare_versions(left, right):
    raise NotImplementedError
