"""Check digits of cards, Russian tax numbers (INN) and insurance numbers (SNILS)."""

_INN_WEIGHTS = (3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8)
_DOUBLED = str.maketrans("0123456789", "0246813579")


def is_card(digits: str) -> bool:
    """Luhn's check, for a number in the ranges that payment cards use."""
    if not 13 <= len(digits) <= 19 or digits[0] not in "23456":
        return False
    return sum(map(int, digits[::-2] + digits[-2::-2].translate(_DOUBLED))) % 10 == 0


def is_inn(digits: str) -> bool:
    """A company's has 10 digits and one check digit; a person's, 12 and two."""
    checks = {10: (9,), 12: (10, 11)}.get(len(digits))
    if checks is None or digits.startswith("00"):
        return False
    return all(_weigh(digits, _INN_WEIGHTS[-at:]) % 11 % 10 == int(digits[at]) for at in checks)


def is_snils(digits: str) -> bool:
    if len(digits) != 11 or digits.startswith("000"):
        return False
    return _weigh(digits, (9, 8, 7, 6, 5, 4, 3, 2, 1)) % 101 % 100 == int(digits[9:])


def _weigh(digits: str, weights: tuple[int, ...]) -> int:
    return sum(int(digit) * weight for digit, weight in zip(digits, weights, strict=False))
