def compare_versions(left, right):
    return (left > right) - (left < right)
