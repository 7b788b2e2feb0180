"""What people type or paste, and what it means.

The page receives these same tables, so every pattern must mean the same in JavaScript.
"""

from itertools import pairwise

#: LaTeX in a Python string that is not raw, where \\f has become a form feed, \\t a tab and so on.
_COMMANDS = r"\frac \tfrac \times \tau \top \rho \right \begin \beta \approx \alpha"
ESCAPED = {word.encode().decode("unicode_escape"): word for word in _COMMANDS.split()}

#: Thousands whose mark is certain, since the other mark or a second group follows.
GROUPED = (
    r"(?<![0-9.,])[1-9][0-9]{0,2}([.,])[0-9]{3}"
    r"(?:(?:\1[0-9]{3})+(?![0-9]|\1[0-9])|(?=[.,][0-9])(?!\1))"
)

_BRACED = r" *\{((?:[^{}]|\{[^{}]*\})*)\}"
_FRACTIONS = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4", "⅕": "1/5", "⅛": "1/8"}
_NUMBERED = [f"[{k}{subscript}]" for k, subscript in enumerate("₁₂₃₄₅₆₇₈₉", start=1)]
_THEN = r" *=([^=]*[,;\n]) *"

#: Patterns, applied in order. Single symbols follow, from `SPELLINGS`.
REWRITES = {
    r"^[ \t\r\n]+|[ \t\r\n]+$": "",
    r"\{,\}": ",",
    r"\$([-−]?[1-9][0-9]{0,2}),([0-9]{3})(?![0-9,])(?![^$]*\$)": r"\1\2",  # $1,924
    r"log_\{?(10|2)\}?(?![0-9.])": r"log\1 ",
    r"log_": "log0",  # any other base is refused
    # LaTeX. A fraction after a digit could be a product or a mixed number, so it is not read.
    rf"(?<![0-9])(?<![0-9] )\\[dt]?frac{_BRACED}{_BRACED}": r"((\1)/(\2))",
    r"\\(?:left|right|[,;!])": "",
    r"\\(?:cdot|times)": "*",
    r"\\approx": "=",
    r"\\begin\{[bp]?matrix\}[ \r\n]*": "(",
    r"[ \r\n]*\\end\{[bp]?matrix\}": ")",
    r"\\\\[ \r\n]*|\\ (?=[^&]*&)": ";",
    "&": ",",
    # Python, and what it prints.
    r"\b(?:np|numpy|math|sp|sympy)\.": "",
    r"\b(?:array|matrix|float64|int64)\(": "(",
    # Handwriting.
    "([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)": r"^\1",
    r"(?<=[0-9]) ?x ?(?=10\^)": "*",
    r"\|([^|]+)\|": r" abs(\1)",
    r"^ *(?:~|about |approx(?:\.|imately)? )": "",
    **{rf"(?<![0-9.])([0-9]+) ?{sign}": rf"(\1+{part})" for sign, part in _FRACTIONS.items()},
    r"^\((?:([a-z]+)_?[1₁], *\1_?[2₂](?:, *\1_?[3₃])?|x, *y(?:, *z)?)\) *=": "",  # (z1, z2) =
    # Named entries are read if their names come in order: z1 = 1, z2 = 2, or x = 1, y = 2.
    **{rf"^([a-z]+)_?{a}{_THEN}(\1_?{b}) *=": r"\3=\2" for a, b in pairwise(_NUMBERED)},
    **{rf"^{a}{_THEN}{b} *=": rf"{b}=\1" for a, b in [*pairwise("abcd"), *pairwise("xyz")]},
    r"^([^(\[;]*[(\[][^()\[\];\n,]*,[^()\[\];\n]*[)\]])(?:\^t|ᵀ|') *$": r"\1",  # (1, 2)^T
}
SPELLINGS = {
    **dict.fromkeys("\t\r\u00a0\u2009\u202f", " "),
    **dict.fromkeys("−–", "-"),
    **{sign: f"({part})" for sign, part in _FRACTIONS.items()},
    **dict.fromkeys("×⋅", "*"),
    **dict.fromkeys("[{", "("),
    **dict.fromkeys("]}", ")"),
    **dict.fromkeys("_\\$…", ""),
    **dict(zip("⁻⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "-01234567890123456789", strict=True)),
    **{"÷": "/", "⁄": "/", "**": "^", "√": "sqrt", "≈": "="},
    **{"π": "pi", "ρ": "rho", "σ": "sigma", "λ": "lambda", "κ": "kappa", "μ": "mu"},
    **{"α": "alpha", "β": "beta", "δ": "delta", "γ": "gamma", "τ": "tau", "ε": "epsilon"},
}

#: What remains in these forms has no one meaning. Each is refused with the message named.
REFUSALS = {
    r"[!<>/]=|[≠≤≥]|\b(?:or|not)\b": "equal",
    r"[,;\n] *[a-z][a-z0-9]* *=": "named",
    r"^\([a-z][a-z0-9]* *,[^=]*=": "named",
    r"(?:^|=) *-?[0-9]+·[0-9]+$": "dot",
    r"log(?!(?:10|2)(?![0-9.]))[0-9]": "log",
}

#: Forms that can be read only when one number is asked for, since a space parts no entries there.
ONE_NUMBER = {
    r"^(-?)([0-9]+) ([0-9]{1,2})/([0-9]+)$": r"\1(\2+\3/\4)",  # 2 1/3
    r"(?<=[0-9]) (?=[0-9]{3}(?: [0-9]{3})*(?:[.,][0-9]+)?$)": "",  # 1 924
}
#: The same number twice, as in 7/3 (2.33), looks just like a product.
RESTATED = r"(?<!log)(?<!log1)[0-9)%] \(-?[0-9.,/%]+\)$"

#: What a question's own words settle: that a comma marks thousands, and the unit of the answer.
WHOLE = r"how many|dollar"
UNIT = r"\b(?:how many|in|nearest|by what) ([a-z]+)"
UNIT_SPELLINGS = {"gigabyte": "gb", "megabyte": "mb", "dollar": "usd", "factor": "times"}
#: The order in which a question wants items that have sizes.
RISING = r"(?:nearest|closest|smallest|lowest|least)(?: first| to)"
FALLING = r"(?:farthest|furthest|largest|highest|greatest|biggest|most)(?: first| to)"

#: Forms with a second meaning. An answer that is right only in that one is not called wrong.
SECOND_MEANINGS = [
    (r"\blog(?![0-9_₀-₉])", "log10", "log"),
    (r"([0-9])·([0-9])", r"\1.\2", "dot"),
    (r"/ ?([0-9.]+ ?[a-zα-ω√]*\([^()]*\)|[0-9.]+ ?[a-zα-ω√][a-z0-9]*)", r"/(\1)", "divisor"),
    (r"([0-9)])\([-0-9.,/]+\) *$", r"\1", "twice"),
    (r"([0-9]),([0-9]{3})(?![0-9])", r"\1.\2", "comma"),
    (r"^([^0-9.]*[1-9][0-9]{0,2})\.([0-9]{3})(?![0-9.,])", r"\1\2", "point"),
    (r" ?%", "", "percent"),
    (r"(\^|\*\*|√|sqrt) ?(-?[0-9.]+ ?/ ?[0-9.]+)", r"\1(\2)", "reach"),
    (r"([0-9]) ?e ?\^?\(?([-+−]?[0-9]+)\)? *$", r"\1e\2", "exponent"),
    # The last value after = is the one that is read: 7/3 = 2.3, or D^2 = 7/3 so D = 1.53.
    (r"=[^=]*$", "", "equal"),
    (r"=([^=]*?[0-9)]) *(?:=>|->|[→⇒∴]| [a-z]).*=.*$", r"=\1", "named"),
]
