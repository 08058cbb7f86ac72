"""Which lines of text are name captions."""

from whowhere_core.evidence.text import Caption, ScreenText


def find_captions(lines: list[ScreenText]) -> list[Caption]:
    captions = []
    for line in lines:
        name, _, role = (part.strip() for part in line.text.partition("|"))
        words = name.split()
        if not 2 <= len(words) <= 4 or not (words[0][0].isupper() and words[-1][0].isupper()):
            continue
        if any(character.isdigit() for character in name):
            continue
        below = [
            other.text
            for other in lines
            if other.overlap_ms(line)
            and 0 < other.box.centre[1] - line.box.centre[1] < 1.5 * line.box.height
            and other.box.height < line.box.height
        ]
        role = role or "".join(below[:1])
        captions.append(
            Caption(
                **dict(line),
                name=name.title() if name.isupper() else name,
                role=role or None,
                confidence=0.9 if role else 0.3,
            )
        )
    return captions
