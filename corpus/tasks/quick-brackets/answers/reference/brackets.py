def is_balanced(text):
    closers = {"(": ")", "[": "]", "{": "}"}
    expected = []
    for character in text:
        if character in closers:
            expected.append(closers[character])
        elif character in closers.values() and (not expected or expected.pop() != character):
            return False
    return not expected
