"""Makes random programs in the formula language, to compare the engine with CPython.

Expressions are mostly well typed, so that they compute something, and now and then not, so that
the errors are compared too. In a template, <kind> stands for an expression of that kind."""
import random
import re
import struct

PRELUDE = """\
from datetime import date, datetime, timedelta
i = 3; j = -7; x = 1.75; y = -0.3; s = 'Female'; t = '97 µmol/L'; b = True
k = [3, 1, 2]; m = k; w = ['b', 'A', '']; d = {'a': 1, 'b': 2.5}; e = d
"""

LEAVES = {
    "int": "i j 0 1 2 3 -1 5 7 10 12 100 -128 1234567 9007199254740993 9223372036854775807",
    "small": "0 1 2 3 -1 -2 5",
    "float": "x y 0.0 -0.0 0.1 0.5 1.5 2.5 2.675 -3.75 0.9938 1e-5 1e16 1e22 123456.789 1e308",
    "bool": "b True False",
    "str": "s t '' 'a' 'b' 'male' 'x,y,,z' '12' '-1.5e1' '1_0' 'Größe' 'it\\'s' 'a\\tb\\n' 'Ωмx²'",
    "list": "k m [] [1] [0.1,0.2,0.3] [True,2.0,-1]",
    "words": "w ['x'] ['b','a','ab']",
    "dict": "d e {} dict(a=2,c=0)",
    "date": "date(2024,2,29) date(1999,12,31) datetime(2023,3,5,14,7) datetime(2000,1,1,0,0,9,50)",
    "delta": "timedelta(0) timedelta(1) timedelta(weeks=40) timedelta(hours=-5,microseconds=3)",
}

FORMS = {
    "int": """<int> + <int>|<int> - <int>|<int> * <int>|<int> // <int>|<int> % <int>|-<int>
        <int> ** <small>|<int> & <int>|abs(<int>)|int(<num>)|int(<str>)|round(<num>)|+<bool>
        round(<int>, <small>)|len(<str>)|len(<list>)|len(<dict>)|math.floor(<num>)|<bool> + <bool>
        math.ceil(<num>)|math.trunc(<num>)|math.gcd(<int>, <int>)|math.lcm(<int>, <int>)
        math.comb(<small> + 9, <small>)|math.perm(<small> + 4, <small>)|math.isqrt(<int>)
        math.factorial(<small>)|<str>.find(<str>)|<str>.count(<str>)|<str>.index(<str>)
        <list>.index(<num>)|<list>.count(<num>)|<delta>.days|<delta>.seconds|<delta>.microseconds
        <date>.year|<date>.month|<date>.day|<date>.weekday()|<date>.isoweekday()
        <date>.toordinal()|<delta> // <delta>|range(<small>, 9, <small>)[<small>]
        sum(1 for v in <list> if v > <num>)""",
    "float": """<num> + <float>|<float> - <num>|<num> * <float>|<num> / <num>|<num> // <float>
        <float> % <num>|<num> % <float>|<float> ** <num>|<num> ** <float>|-<float>|abs(<float>)
        float(<num>)|float(<str>)|round(<float>, <small>)|round(<float>, ndigits=<small> + 9)
        pow(<float>, <small>)|math.sqrt(<num>)|math.exp(<num>)|math.log(<num>)|math.log10(<num>)
        math.log(<num>, <num>)|math.log2(<num>)|math.log1p(<num>)|math.expm1(<num>)|math.pi
        math.pow(<num>, <num>)|math.sin(<num>)|math.cos(<num>)|math.tan(<num>)|math.acos(<num>)
        math.asin(<num>)|math.atan(<num>)|math.atan2(<num>, <num>)|math.sinh(<num>)|math.e
        math.cosh(<num>)|math.tanh(<num>)|math.asinh(<num>)|math.acosh(<num>)|math.atanh(<num>)
        math.erf(<num>)|math.erfc(<num>)|math.fabs(<num>)|math.fmod(<num>, <num>)
        math.copysign(<num>, <num>)|math.remainder(<num>, <num>)|math.hypot(<num>, <num>)
        math.degrees(<num>)|math.radians(<num>)|math.fsum(<list>)|math.modf(<num>)[<small>]
        <delta>.total_seconds()|<delta> / <delta>|min(<float>, math.inf)|<num> / float('inf')""",
    "num": """<int>|<float>|<float>|<bool>|min(<num>, <num>)|max(<num>, <num>, <num>)|sum(<list>)
        max(<list>)|min(<list>, default=<num>)|max(<list>, key=abs)|<list>[<small>]|<dict>[<str>]
        sum(<dict>.values(), <num>)|math.prod(<list>)|<dict>.get(<str>, <num>)|<num> or <num>
        <num> and <num>|<num> if <bool> else <num>|divmod(<num>, <num>)[<small>]|max(*<list>, 0)
        next((v for v in <list> if v < <num>), <num>)|<list>.pop()|<dict>.pop(<str>, 0)
        <dict>.setdefault(<str>, <num>)""",
    "bool": """<num> < <num>|<num> <= <num> < <num>|<num> >= <num>|<num> > <num> != <num>
        <any> == <any>|<any> != <any>|<str> < <str>|<list> <= <list>|<date> > <date>|not <any>
        <delta> < <delta>|bool(<any>)|<bool> and <bool>|<bool> or <bool>|<bool> & <bool>
        <str> in <str>|<num> in <list>|<str> not in <dict>|<num> in range(<small>, 9, 2)
        <any> in {1, 'a', <num>}|<num> in <dict>.values()|<any> is None|<list> is not <list>
        any(v > <num> for v in <list>)|all(<list>)|<str>.startswith(<str>)|<str>.isdigit()
        <str>.endswith((<str>, <str>))|<str>.isalpha()|<str>.isalnum()|<str>.islower()
        <str>.isupper()|<str>.isspace()|isinstance(<any>, (int, str))|isinstance(<any>, date)
        type(<any>) == float|math.isclose(<num>, <num>, abs_tol=<num>)|math.isfinite(<num>)
        math.isnan(<num>)|math.isinf(<num>)|float(<num>).is_integer()""",
    "str": """<str> + <str>|<str> * <small>|<str>[<small>]|<str>[<small>:<small>]|str(<any>)
        <str>[::<small>]|repr(<any>)|<str>.lower()|<str>.upper()|<str>.title()|<str>.casefold()
        <str>.capitalize()|<str>.strip()|<str>.lstrip(<str>)|<str>.rstrip(<str>)|<str>.join(<words>)
        <str>.replace(<str>, <str>)|<str>.replace(<str>, <str>, <small>)|<str>.zfill(<small> + 5)
        <str>.center(<small> + 7, '*')|<str>.ljust(<small> + 7)|<str>.rjust(<small> + 7)
        <str>.removeprefix(<str>)|<str>.removesuffix(<str>)|<str>.partition(<str>)[<small>]
        format(<num>, '<spec>')|format(<str>, '<spec>')|'{} {!r:>9}'.format(<any>, <any>)
        '{1}{{{0:{w}}}} {v[0]}'.format(<num>, <any>, w=<small>, v=<list>)|'<percent>' % <any>
        '%s=%*.*f%%' % (<any>, <small>, <small>, <num>)|'%(a)s %(b)5.1f' % <dict>|f'{x:<spec>}'
        f'{s!a} {i=} {y:{i}.{i}}'|max(<words>, key=len)|min(<dict>, key=<dict>.get)
        <date>.isoformat()|<date>.strftime('%m/%d/%Y %I:%M:%S.%f %p, %a %A %b %B %j %y %-d%%')
        format(<date>, '%d.%m.')|str(type(<any>))""",
    "list": """[<num>, <num>, <num>]|<list> + <list>|<list> * <small>|<list>[<small>:]|<list>.copy()
        <list>[<small>:<small>:<small>]|sorted(<list>)|sorted(<list>, key=lambda v: -v * <num>)
        sorted(<list>, reverse=<bool>, key=abs)|list(reversed(<list>))|[*<list>, <num>]
        list(range(<small>, <small>))|[v * <num> for v in <list> if <bool>]|list(<dict>.values())
        [u + v for u in <list> for v in <list> if u != v]|[u * v for u, v in zip(<list>, <list>)]
        [n * v for n, v in enumerate(<list>, <small>)]|list(map(lambda v: v + <num>, <list>))
        list(filter(None, <list>))|list(map(max, <list>, <list>))""",
    "words": """<str>.split()|<str>.split(<str>)|<str>.split(None, <small>)|list(<str>)|list(<dict>)
        <str>.split(',', maxsplit=<small>)|sorted(<words>)|[<str>, <str>]|list(reversed(<str>))""",
    "dict": """{<str>: <num>, <str>: <num>}|{**<dict>, 'c': <num>}|dict(zip(<words>, <list>))
        {u: v * 2 for u, v in <dict>.items() if v}|dict.fromkeys(<words>, <num>)|<dict>.copy()
        dict(<dict>, z=<num>)|dict(sorted(<dict>.items(), key=lambda p: p[1]))""",
    "date": """<date> + <delta>|<delta> + <date>|<date> - <delta>|date(<small> + 2020, <int>, <int>)
        <date>.replace(month=<int>)|date.fromordinal(<int>)|date.fromisoformat(str(<date>)[:10])
        datetime.fromisoformat(str(<date>))|datetime.fromisoformat(str(<date>)).date()""",
    "delta": """<date> - <date>|<delta> + <delta>|<delta> - <delta>|-<delta>|abs(<delta>)
        <delta> * <num>|<num> * <delta>|<delta> / <num>|<delta> // <int>|<delta> % <delta>
        timedelta(days=<num>, hours=<num>)|timedelta(weeks=<num>, microseconds=<num>)""",
    "any": """<num>|<num>|<str>|<bool>|<list>|<words>|<dict>|<date>|<delta>|None|(<any>, <any>)
        (<any>,)|tuple(<list>)|{<num>: <any>, (1, <num>): 0}|str(<dict>.items())""",
}

STATEMENTS = """i = <int>|x = <float>|x += <num>|i //= <int>|y *= <num>|s = <str>|s += <str>
    k = <list>|m += <list>|m *= <small>|k.append(<num>)|m.extend(<list>)|k.insert(<small>, <num>)
    m.remove(<num>)|k.sort(reverse=<bool>)|m.reverse()|k[<small>] = <num>|m[<small>] -= <num>
    d = <dict>|e[<str>] = <num>|d['a'] += <num>|e.update(<dict>, q=<num>)|m.clear()|x, y = y, x
    i, *k = <list>|x = y = <num>|b = <bool>|x = <num> or x|b = <num> < x <= <num>|z = <num>
    x = x + (x := <num>) + x|print(<any>)|print(<any>, <any>, sep=<str>, end='.\\n')|print(z)
    x = x + f(<num>)|y = f(q=<num>, p=<num>)|x = f(*<list>)|y = f(1, **<dict>)|v: float = <num>
    assert <bool>, <str>|g = (v + x for v in <list>); x = 1; print(next(g, 0), list(g))"""

BLOCKS = ["if <bool>:\n@", "if <bool>:\n@\nelif <any>:\n@\nelse:\n@",
          "for x in <list>[:]:\n@\n    if <bool>: break\nelse:\n@",
          "for s, z in list(<dict>.items()):\n    if <bool>: continue\n@",
          "for i in range(3):\n    try:\n        if <bool>: continue\n        print(<num>)\n"
          "        if <bool>: break\n    except ValueError:\n        print('inner')",
          "try:\n@\nexcept (ArithmeticError, KeyError):\n@\nelse:\n@",
          "try:\n@\n    raise ValueError(<any>)\nexcept TypeError:\n    raise\n"
          "except ValueError as error:\n    print(error)",
          "try:\n@\nexcept Exception as error:\n    print(type(error))"]

FUNCTIONS = ["def f(p, q=<num>, *r, **o):\n    global i, x, y, s, b, k, m, d, z\n@\n"
             "    return <num>",
             "def f(p, /, q=2, *, a=0, b=<num>):\n@\n    return p + q * <num>",
             "def f(p, q=3):\n    return <num> if q <= 0 or q > 9 else [f(p, q - 1) + v + q"
             " for v in (p, 1)][0]",
             "def f(p, q=[]):\n    x = <int>\n    def g(v):\n        nonlocal p\n        p += v\n"
             "        return <num> + p\n    return p + g(1) + p + sum(g(v) for v in (1, 2))"]


def choices(text):
    return [form.strip() for form in re.split(r"[|\n]", text)]


class Writer:
    """Draws expressions and programs from one seed."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.forms = {kind: choices(text) for kind, text in FORMS.items()}
        self.statements = choices(STATEMENTS)

    def maybe(self, options, chance=0.3):
        return self.pick(options) if self.random.random() < chance else ""

    def real(self):
        kind = self.random.randrange(4)
        if kind == 0:
            real = struct.unpack("d", self.random.randbytes(8))[0]
            return real if real - real == 0 else 1.0
        if kind == 1:
            return round(self.random.uniform(-200, 200), self.random.randrange(5))
        return self.random.uniform(-1, 1) * 10.0 ** self.random.randint(-14, 19)

    def spec(self):
        return "".join([self.maybe(["<", ">", "^", "=", "*^", "0=", "é>", "0<"]), self.maybe("+- "),
                        self.maybe("z#", 0.2), self.maybe("0"), self.maybe(["1", "8", "9", "12"]),
                        self.maybe(",_"), self.maybe([".0", ".1", ".2", ".3", ".17"], 0.6),
                        self.maybe("fffeEFgGn%dsbxXoc", 0.7)])

    def percent(self):
        flags = "".join(self.maybe(flag, 0.2) for flag in "-+ #0")
        sizes = self.maybe(["3", "9"]) + self.maybe([".", ".0", ".2", ".5"], 0.5)
        return f"%{flags}{sizes}{self.pick('ssrafffddieEgGxXoc')}"

    def fill(self, template, depth):
        return re.sub(r"<(\w+)>", lambda found: self.expression(found[1], depth), template)

    def expression(self, kind, depth):
        if kind in ("spec", "percent"):
            return getattr(self, kind)()
        if kind != "small" and self.random.random() < 0.01:
            kind = "any"
        if depth <= 0 and kind not in LEAVES:
            kind = self.pick(["int", "float"] if kind == "num" else list(LEAVES))
        if depth > 0 and kind in FORMS and (kind not in LEAVES or self.random.random() < 0.8):
            form = self.pick(self.forms[kind])
            return f"({self.fill(form, depth - (not re.fullmatch('<[a-z]+>', form)))})"
        if kind == "float" and self.random.random() < 0.3:
            return f"({self.real()!r})"
        return f"({self.pick(LEAVES[kind].split())})"

    def block(self, template, depth):
        def body(_):
            lines = "\n".join(self.statement(depth - 1) for _ in range(self.random.randint(1, 2)))
            return "    " + lines.replace("\n", "\n    ")
        return re.sub("@", body, self.fill(template, 1))

    def statement(self, depth):
        if depth > 0 and self.random.random() < 0.5:
            return self.block(self.pick(BLOCKS), depth)
        return self.fill(self.pick(self.statements), 1)

    def formula(self):
        return PRELUDE + self.expression("any", self.random.randint(1, 3))

    def program(self):
        lines = [self.block(self.pick(FUNCTIONS), 1), *(self.statement(2) for _ in range(3))]
        return PRELUDE + "\n".join(lines) + "\ni, x, y, s, b, k, m, d, e"
