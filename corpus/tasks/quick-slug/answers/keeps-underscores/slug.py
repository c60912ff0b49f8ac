import re
import unicodedata


def slugify(title):
    letters = unicodedata.normalize("NFKD", title)
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.sub(r"\W+", "-", plain.lower()).strip("-")
