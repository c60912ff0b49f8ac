def compare_versions(left, right):
    def numbers(version):
        parts = [int(part) for part in version.split(".")]
        while parts and parts[-1] == 0:
            parts.pop()
        return parts

    first, second = numbers(left), numbers(right)
    return (first > second) - (first < second)
