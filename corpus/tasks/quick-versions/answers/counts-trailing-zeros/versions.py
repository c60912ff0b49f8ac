def compare_versions(left, right):
    def numbers(version):
        return [int(part) for part in version.split(".")]

    first, second = numbers(left), numbers(right)
    return (first > second) - (first < second)
