"""Characters that a document cannot hold."""

# XML forbids these. Unicode has a picture for each control code, so names that differ by one still differ.
_STAND_INS = {
    **{code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n\r"},
    **dict.fromkeys([*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD),
}


def printable(text: str) -> str:
    return text.translate(_STAND_INS)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
