"""Damage that a CRC does not catch, since whoever did it wrote a new one."""


def mutated(value, chance):
    """A copy with one part replaced, or removed."""
    oddities = [None, -1, 0, 2**40, 1.5, "", "Poison", (), {}, b"", ("entity",), (("a", 1),)]
    if isinstance(value, dict) and value and chance.random() < 0.97:
        key = chance.choice(sorted(value) + ["tables"] * 12 * ("tables" in value))
        if chance.random() < 0.05:
            return {other: item for other, item in value.items() if other != key}
        return {**value, key: mutated(value[key], chance)}
    if isinstance(value, tuple) and value and chance.random() < 0.85:
        place = chance.randrange(len(value))
        return (*value[:place], mutated(value[place], chance), *value[place + 1 :])
    if isinstance(value, bytes) and len(value) >= 8 and chance.random() < 0.95:
        place = 8 * chance.randrange(len(value) // 8)
        number = chance.choice([0, 1, 2, 3, 5, -1, -2, 2**24, 2**31, 2**61, 2**63 - 1, -(2**63)])
        return value[:place] + number.to_bytes(8, "little", signed=True) + value[place + 8 :]
    return chance.choice(oddities)
