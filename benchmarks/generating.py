"""More records from the real ones, by shifting the letters of titles and names.

Common names stay as they are, so that the blocks of namesakes grow as they do in dblp.
"""

import gzip
import re
from string import ascii_lowercase, ascii_uppercase

from kg.clean.name_forms import PINYIN
from kg.clean.spellings import COMMON_FAMILIES

FIELD = r"(?ms)^(\s*(?:{})\s*= )(.*?\}},$)"
WORD = re.compile(r"\\[a-zA-Z]+|\band\b|([a-zA-Z]+)")


def text_of(path):
    return gzip.decompress(path.read_bytes()).decode()


def shifted(text, by, fields="title|author|editor", keeps_common=True):
    alphabets = (ascii_lowercase, ascii_uppercase)
    table = str.maketrans("".join(alphabets), "".join(each[by:] + each[:by] for each in alphabets))

    def value(field):
        def stays(word):
            is_common = word.lower() in COMMON_FAMILIES or PINYIN.fullmatch(word.lower())
            return not word or (keeps_common and "title" not in field[1] and is_common)

        return field[1] + WORD.sub(
            lambda m: m[0] if stays(m[1] or "") else m[0].translate(table), field[2]
        )

    text = re.sub(FIELD.format(fields), value, text)
    text = re.sub(r"\b((?:conf|journals)/\w+/)", rf"\g<1>{by}x", text)
    return re.sub(r"\b(10\.\d{4,}/)", rf"\g<1>{by}x", text)
