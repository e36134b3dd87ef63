"""The forms that `holdings` reads, in English and Portuguese."""

from mnemolog.domain.language.lexicon import Form, LazyPattern, phrases

_NAME = r"[^\W_][\w+.-]*(?: [^\W_][\w+.-]*){0,2}"
_MONEY = r"(?:R?[$€£] ?)?\d[\d.,]*k?(?: (?:euros|pounds|dollars|reais))?"
_DOSE = r"(?P<value>\d[\d.,]* ?(?:mg|mcg|ml))"

_PLAN_WORDS = "plan tier package tariff subscription membership"
_PLAN_NOUN = f"(?:{_PLAN_WORDS.replace(' ', '|')})"
_PLAN = LazyPattern(
    rf"(?:the|an?|your) (?P<value>{_NAME}) {_PLAN_NOUN}(?: (?:with|for|at) (?P<of>\w+))?"
)
_BEFORE_PLAN = rf"(?= (?:the|an?|your) (?:\S+ ){{1,3}}{_PLAN_NOUN}\b)"
_COLOUR = "(?:(?:new|old|red|blue|green|black|white|silver|gr[ae]y|used) )?"
_VEHICLE = LazyPattern(rf"(?:an?|the|my) {_COLOUR}(?P<value>{_NAME})")
_NUMBER = r"\d{1,4}|an?|no|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_HAVE = "(?:(?<=ve )|(?<='s )|have |has )got|have|has|owns?"
_VERSION = LazyPattern(r"(?P<of>[a-z][\w.]*) v?(?P<value>\d+(?:\.\d+){0,2})")
_BEFORE_VERSION = r"(?= [a-z][\w.]* v?\d[\d.]*(?![\w:]))"
_SWITCHED = "(?:upgraded|downgraded|switched|moved|changed)(?: up| down| over| back)?"
_FROM = r"(?P<aside> from(?: \S+){1,4}?)?"

ENGLISH_HOLDINGS = (
    Form(_PLAN_WORDS, phrases(f"on{_BEFORE_PLAN}"), "plan", "plan", value=_PLAN),
    Form(
        _PLAN_WORDS,
        phrases(f"{_SWITCHED}{_FROM} to{_BEFORE_PLAN}"),
        "plan",
        "plan",
        marks_change=True,
        value=_PLAN,
    ),
    Form(
        "have has got own owns",
        phrases(rf"(?:{_HAVE})(?= (?:{_NUMBER}) [a-z]+(?![\w'-]))"),
        "count",
        "number of",
        value=LazyPattern(rf"(?P<value>{_NUMBER}) (?P<of>[a-z]+)"),
    ),
    Form(
        "drive drives driving",
        phrases("(?:drives?|driving)(?= an? )"),
        "named",
        "car",
        value=_VEHICLE,
    ),
    Form("ride rides", phrases("rides?(?= an? )"), "named", "bike", value=_VEHICLE),
    Form(
        "bank banks",
        phrases("banks? with"),
        "named",
        "bank",
        value=LazyPattern(f"(?P<value>{_NAME})"),
    ),
    Form(
        "weigh weighs",
        phrases("weighs?"),
        "measure",
        "weight",
        value=LazyPattern(r"(?P<value>\d[\d.,]* ?(?:kg|kilos|lbs?|pounds|stone(?: \d\d?)?))"),
    ),
    Form(
        "earn earns",
        phrases("earns?"),
        "measure",
        "salary",
        value=LazyPattern(rf"(?P<value>{_MONEY}(?: (?:an?|per) (?:hour|week|month|year))?)"),
    ),
    Form(
        "rent",
        phrases(r"pays?(?= \S*\d.* rent\b)"),
        "measure",
        "rent",
        value=LazyPattern(
            rf"(?P<value>{_MONEY})(?: (?:a|per) month)?(?: in| for)? rent(?: a month)?"
        ),
    ),
    Form(
        "take takes taking",
        phrases(r"(?:takes?|taking)(?= \d)"),
        "measure",
        "dose",
        value=LazyPattern(rf"{_DOSE} of (?P<of>[a-z]+)(?: a day| daily)?"),
    ),
    Form(
        "on use uses using",
        phrases(f"(?:on|uses?|using){_BEFORE_VERSION}"),
        "measure",
        "version",
        value=_VERSION,
    ),
    Form(
        "upgraded downgraded switched moved",
        phrases(f"{_SWITCHED} to{_BEFORE_VERSION}"),
        "measure",
        "version",
        marks_change=True,
        value=_VERSION,
    ),
)

_PLANO = LazyPattern(
    rf"(?:plano|pacote|tarifário) (?:de )?(?P<value>{_NAME}?)(?: d[oa] (?P<of>\w+))?"
)
_BEFORE_PLANO = "(?= (?:plano|pacote|tarifário) )"
_AGORA = "(?: agora| mais)?"
_NUMERO = r"\d{1,4}|uma?|dois|duas|três|quatro|cinco|seis|sete|oito|nove|dez|onze|doze"

PORTUGUESE_HOLDINGS = (
    Form(
        "plano pacote tarifário",
        phrases(f"(?:(?:estou|tô|está|estamos){_AGORA} no|te(?:nho|m){_AGORA} o){_BEFORE_PLANO}"),
        "plan",
        "plan",
        value=_PLANO,
    ),
    Form(
        "plano pacote tarifário",
        phrases(f"(?:mudei|mudou|passei|passou|troquei|migrei) (?:para o|pro){_BEFORE_PLANO}"),
        "plan",
        "plan",
        marks_change=True,
        value=_PLANO,
    ),
    Form(
        "tenho tem temos",
        phrases(rf"te(?:nho|m|mos){_AGORA}(?= (?:{_NUMERO}) \w)"),
        "count",
        "number of",
        value=LazyPattern(rf"(?P<value>{_NUMERO}) (?P<of>[^\W\d]+)"),
    ),
    Form(
        "conduzo conduz dirijo dirige",
        phrases(f"(?:conduzo?|dirijo|dirige){_AGORA}(?= uma? )"),
        "named",
        "car",
        value=LazyPattern(f"uma? (?P<value>{_NAME})"),
    ),
    Form(
        "peso pesa",
        phrases(rf"pes[oa]{_AGORA}(?= \d)"),
        "measure",
        "weight",
        value=LazyPattern(r"(?P<value>\d[\d.,]* ?(?:kg|quilos))"),
    ),
    Form(
        "ganho ganha",
        phrases(rf"ganh[oa]{_AGORA}(?= \S*\d| R\$)"),
        "measure",
        "salary",
        value=LazyPattern(rf"(?P<value>{_MONEY} por (?:hora|semana|mês|ano))"),
    ),
    Form(
        "tomo toma",
        phrases(rf"tom[oa]{_AGORA}(?= \d)"),
        "measure",
        "dose",
        value=LazyPattern(rf"{_DOSE} de (?P<of>[^\W\d]+)(?: por dia)?"),
    ),
)
