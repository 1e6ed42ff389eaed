"""Seeded random programs, most of them valid, and small changes that often break them."""
import random
import re

# A word in capitals is replaced by one of its rules; the first rule of each ends the recursion.
# Each @ starts a line at the block's indentation, and BLOCK goes one level deeper.
GRAMMAR = {
    "NAME": ["a", "b", "c", "x", "_", "print", "exec", "match", "case", "type", "é", "ｘ"],
    "NUMBER": "1 0 00 1_0 0x_fF 0o7 0b1 1. .5 1e3 1_0.0e-1 2j 09.5 99999999999999999999".split(),
    "TEXT": ["'s'", '"""a\n b"""', r"'\x41\101\n\q'", r"r'\''", r"'\N{DEGREE SIGN}\u00e9'", "u''"],
    "STRING": ["TEXT", "TEXT STRING", "b'\\xff'", "f'a{ EXPR }'", "f'{NAME=}' STRING",
               "rf'\\{NAME}'",
               'f"""{ VALUE !r:>{NAME}}{{}}"""', "f'{NAME:=5}'", "f'{NAME = :x}'"],
    "ATOM": ["NAME", "NAME", "NUMBER", "STRING", "None", "True", "...", "(ELEMENT)", "(ITEMS,)",
             "()",
             "[ITEMS]", "{ITEMS}", "{PAIRS}", "{}", "[NAMED LOOPS]", "(NAMED LOOPS)", "(VALUE)",
             "{NAMED LOOPS}", "{EXPR: EXPR LOOPS}", "(\nEXPR # note\n)"],
    "PRIMARY": ["ATOM", "ATOM", "ATOM", "PRIMARY .NAME", "PRIMARY(ARGUMENTS)", "PRIMARY()",
                "PRIMARY[INDEX]", "PRIMARY[INDEX, INDEX]", "PRIMARY(NAMED LOOPS)"],
    "SIGN": "+ - * / // % ** << >> & | ^".split() + ["\0"],
    "TERM": ["PRIMARY", "PRIMARY", "PRIMARY", "TERM SIGN TERM", "-TERM", "~TERM", "await PRIMARY"],
    "RELATION": ["<", "==", "!=", ">=", "in", "not in", "is", "is not", "and", "or", "and not"],
    "TEST": ["TERM", "TERM", "TERM", "TERM RELATION TEST", "not TEST"],
    "EXPR": ["TEST"] * 6 + ["TEST if TEST else EXPR", "lambda: EXPR", "lambda PLAIN: EXPR"],
    "NAMED": ["EXPR", "EXPR", "EXPR", "NAME := EXPR"],
    "ELEMENT": ["NAMED", "NAMED", "NAMED", "*TERM"],
    "ITEMS": ["ELEMENT", "ELEMENT, ITEMS"],
    "LIST": ["EXPR", "EXPR", "EXPR,", "EXPR, LIST", "*TERM, EXPR"],
    "VALUE": ["LIST"] * 6 + ["yield", "yield LIST", "yield from EXPR"],
    "PAIRS": ["EXPR: EXPR", "**TERM", "PAIRS, PAIRS"],
    "LOOPS": ["for TARGETS in TEST", "LOOPS if TEST", "LOOPS LOOPS", "async for TARGET in TEST"],
    "ARGUMENTS": ["NAMED", "NAME=EXPR", "*EXPR", "**EXPR", "NAMED, ARGUMENTS",
                  "ARGUMENTS, NAME=EXPR"],
    "INDEX": ["NAMED", "EXPR:", ":EXPR", "::", "EXPR:EXPR:EXPR", "*EXPR"],
    "SINGLE": ["NAME", "NAME", "PRIMARY .NAME", "PRIMARY[INDEX]", "(SINGLE)"],
    "TARGET": ["SINGLE", "SINGLE", "(TARGETS)", "[TARGETS]", "()"],
    "TARGETS": ["TARGET", "TARGET", "TARGET,", "TARGET, TARGETS", "*TARGET, TARGET"],
    "PLAIN": ["a", "a, b=EXPR", "*a", "**b", "a, /, b", "*, a=EXPR, b", "a=EXPR, *b, c, **x,"],
    "PARAMETERS": ["", "PLAIN", "a: EXPR", "a: EXPR = EXPR, *b: EXPR", "*a: *TERM, **b: EXPR"],
    "GENERIC": ["", "", "", "[a]", "[a: EXPR, *b, **c]", "[a = EXPR, *b = *TERM, **c = EXPR,]"],
    "CLOSED": ["NUMBER", "NAME", "_", "-NUMBER", "1 + 2j", "TEXT", "None", "NAME.NAME", "(PATTERN)",
               "[PATTERN, *NAME]", "(PATTERN,)", "{NUMBER: PATTERN, TEXT: _, **NAME}", "NAME()",
               "NAME(PATTERN, NAME=PATTERN)", "[]"],
    "PATTERN": ["CLOSED", "CLOSED", "CLOSED | PATTERN", "CLOSED as NAME"],
    "CASE": ["@ case PATTERN: BLOCK", "@ case PATTERN if NAMED: BLOCK",
             "@ case *NAME, PATTERN, if NAMED: BLOCK"],
    "ITEM": ["EXPR", "EXPR as TARGET", "ITEM, ITEM"],
    "SIMPLE": ["pass", "VALUE", "TARGETS = VALUE", "TARGETS = TARGETS = VALUE",
               "SINGLE SIGN= VALUE",
               "SINGLE: EXPR", "SINGLE: EXPR = VALUE", "return", "return LIST",
               "del TARGET, SINGLE",
               "raise", "raise EXPR from EXPR", "assert EXPR, EXPR", "break", "continue",
               "global NAME", "nonlocal NAME", "import NAME.NAME as NAME, NAME", "SIMPLE; SIMPLE",
               "from ... import (NAME as NAME,)", "from .NAME import *", "from NAME import NAME",
               "type NAME GENERIC = EXPR", "NAME = \\\n  EXPR", "NAME = NAME"],
    "ELSE": ["", "", "@ else: BLOCK"],
    "STATEMENT": ["@ SIMPLE"] * 12 + [
        "@ if NAMED: BLOCK ELSE", "@ if NAMED: BLOCK @ elif NAMED: BLOCK ELSE",
        "@ while NAMED: BLOCK ELSE", "@ for TARGETS in LIST: BLOCK ELSE",
        "@ async for TARGETS in LIST: BLOCK", "@ with ITEM: BLOCK", "@ async with (ITEM,): BLOCK",
        "@ with (ITEM): BLOCK", "@ try: BLOCK @ except EXPR as NAME: BLOCK @ except: BLOCK ELSE",
        "@ try: BLOCK @ finally: BLOCK", "@ try: BLOCK @ except* EXPR: BLOCK",
        "@ def NAME GENERIC(PARAMETERS): BLOCK", "@ async def NAME(PARAMETERS) -> EXPR: BLOCK",
        "@ \0NAMED @ class NAME GENERIC(ARGUMENTS): BLOCK", "@ class NAME: BLOCK",
        "@ match ITEMS: CASES"],
}
WORDS = ("( ) [ ] { } , : ; . = := * ** - @ -> if else for in not is as lambda yield await async "
         "def "
         "class return import from with del try except global None x 1 's' f'{ # \\").split()
WORDS += ["\n", "\n ", "\n\t", " ", "\f", "\r", "'", '"']


def expand(text, rng, depth, indent):
    def replace(word):
        if word[0] == "@ ":
            return "\n" + indent
        if word[0] == "BLOCK":
            body = rng.choice(["SIMPLE", "STATEMENT", "STATEMENT STATEMENT"])
            return expand(body, rng, depth - 1, indent + rng.choice([" ", "    ", "\t"]))
        if word[0] == "CASES":
            return expand(rng.choice(["CASE", "CASE CASE"]), rng, depth - 1, indent + "  ")
        rules = GRAMMAR[word[0]]
        rule = rng.choice(rules) if depth > 0 or word[0] in ("NAME", "SIGN") else rules[0]
        return expand(rule, rng, depth - (rule not in GRAMMAR) * rng.choice([1, 2]), indent)
    return re.sub(rf"@ |(?:CASES|BLOCK|{'|'.join(GRAMMAR)})\b", replace, text)


def generate(rng):
    start = rng.choice(["STATEMENT", "@ async def f(a): STATEMENT_",
                        "@ def f(b): @  for c in b: @   def g(): STATEMENT__ STATEMENT__"])
    head, *bodies = start.split(" STATEMENT")
    text = expand(head, rng, 6, "")
    text += "".join(expand("STATEMENT", rng, 6, "   " * len(body)) for body in bodies)
    return text.replace("\0", "@") + rng.choice(["", "\n"])


def mutate(source, rng):
    """Deletes, inserts, replaces or swaps one token."""
    tokens = re.findall(r"\w+|\s|.", source)
    at, other = rng.randrange(len(tokens)), rng.randrange(len(tokens))
    word = rng.choice(WORDS)
    word = f" {word} " if word.isalpha() else word
    change = rng.choice([[], [word], [word, tokens[at]], None])
    if change is None:
        tokens[at], tokens[other] = tokens[other], tokens[at]
    else:
        tokens[at:at + 1] = change
    return "".join(tokens)


def programs(seed, count):
    """`count` generated programs, each followed by two mutations of it."""
    rng = random.Random(seed)
    for _ in range(count):
        source = generate(rng)
        yield from (source, mutate(source, rng), mutate(source, rng))
