"""Reads the value that follows a verb, and refuses what is vague or points elsewhere."""

from typing import NamedTuple

from msgspec.structs import replace

from mnemolog.domain.facts.clauses import Clause
from mnemolog.domain.language.lexicon import Grammar, Kind, any_case
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.words import match_key, word_set
from mnemolog.domain.lazy import regex

# Ordinary nouns, which tell "i work at reception" from "i work at globex".
_COMMON = word_set("""
    reception checkout till counter desk security customs admissions dispatch warehouse office
    headquarters hq head site sea height pace scale capacity airport hospital clinic surgery
    pharmacy library museum theatre theater cinema gym pool bar pub cafe café restaurant hotel shop
    store supermarket bakery factory farm church camp daycare nursery preschool kindergarten
    university uni campus court council government charity startup agency retail corporate bank
    tip commission cash peanuts minimum wage pay client customer family friend people other hire
    event festival wedding party concert market conference fair hour lunch lunchtime breakfast
    dinner dawn midnight day evening morning afternoon weekday holiday random present full half
    real good sure life food experience exposure charity love mum mom dad parent kid
    receção recepção caixa balcão loja hospital escola fábrica banco mercado restaurante empresa
    prefeitura governo câmara área setor sector turno armazém obra roça rua feira financeiro
    halls dorm hostel tent caravan van suburb suburbia city country countryside village mountain
    wood forest desert exile limbo misery anticipation dread regret shame terror debt filth secret
    private reality fantasy pyjamas pajamas legging jeans hoodie short sweatpants spreadsheet
    meeting central north south east west rural urban sheltered assisted social supported
    apê prédio condomínio bairro interior praia aldeia vila quarto
    fear hope peace denial luxury poverty sin harmony silence town bed hell paradise comfort pain
    night home work school college fun free money myself times least all once speed noon weekend
    squalor chaos isolation constant shared student public rented downtown housing
    paz medo casa noite campo cidade centro escritório apartamento dia manhã tarde
""")
_COMMON_ENDINGS = ("tion", "tions", "ment", "ments", "ness", "ção", "dade")

TIERS = word_set("""
    free basic starter lite light standard plus pro professional premium business team enterprise
    ultimate unlimited max family student personal individual bronze silver gold platinum essential
    essentials monthly annual yearly paid duo grátis gratuito básico padrão familiar mensal anual
""")


# A small gazetteer. It only settles doubts: a town need not be listed to be a home.


def _names(table: str) -> frozenset[str]:
    return frozenset(name.replace("_", " ") for name in word_set(table))


COUNTRIES = _names("""
    argentina australia austria belgium brazil canada chile china colombia croatia czechia denmark
    egypt estonia finland france germany ghana greece hungary iceland india indonesia iran ireland
    israel italy japan kenya south_korea malaysia mexico morocco netherlands new_zealand nigeria
    norway pakistan peru philippines poland portugal romania russia south_africa spain sweden
    switzerland taiwan thailand turkey uk ukraine us usa uae united_kingdom united_states uruguay
    vietnam angola mozambique alemanha austrália áustria bélgica brasil canadá dinamarca espanha
    estados_unidos eua frança grécia índia irlanda itália japão méxico moçambique noruega polónia
    polônia reino_unido suécia suíça cabo_verde países_baixos
""")
"""None contains another."""
REGIONS = COUNTRIES | _names("""
    europe asia africa america north_america south_america oceania scandinavia europa ásia áfrica
    américa england holland korea scotland states britain wales escócia holanda inglaterra
    alabama alaska arizona arkansas california colorado connecticut delaware florida georgia hawaii
    idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan
    minnesota mississippi missouri montana nebraska nevada new_hampshire new_jersey new_mexico
    north_carolina north_dakota ohio oklahoma oregon pennsylvania rhode_island south_carolina
    south_dakota tennessee texas utah vermont virginia west_virginia wisconsin wyoming midwest
    bay_area ontario alberta british_columbia queensland bavaria catalonia tuscany yorkshire
    algarve alentejo minho açores madeira bahia minas_gerais paraná pernambuco ceará santa_catarina
    brooklyn manhattan queens bronx harlem soho camden hackney kreuzberg alfama copacabana ipanema
""")
"""Larger or smaller than a town, so living in one need not contradict living in a town."""
STREETS = word_set("street road avenue lane square drive house hall tower")

CITIES = _names("""
    amsterdam antwerp athens atlanta auckland austin bangalore bangkok barcelona beijing belfast
    berlin birmingham bogotá bologna bordeaux boston bristol brussels bucharest budapest
    buenos_aires cairo cambridge cape_town cardiff chicago cologne copenhagen dallas delhi denver
    detroit dubai dublin edinburgh florence frankfurt geneva ghent glasgow hamburg helsinki
    hong_kong houston istanbul jakarta krakow kyiv kyoto lagos leeds lima lisbon liverpool london
    los_angeles lyon madrid manchester marseille melbourne mexico_city miami milan montreal moscow
    mumbai munich nairobi naples nashville new_york new_york_city nyc osaka oslo ottawa oxford paris
    philadelphia portland prague riga rome rotterdam san_diego san_francisco santiago seattle seoul
    seville shanghai singapore stockholm sydney taipei tallinn tokyo toronto turin utrecht valencia
    vancouver venice vienna warsaw washington wellington zurich
    aveiro belém belo_horizonte berlim braga brasília bruxelas campinas cascais coimbra curitiba
    évora faro florianópolis fortaleza funchal guimarães leiria lisboa londres luanda madri manaus
    maputo nova_iorque nova_york porto porto_alegre recife rio rio_de_janeiro roma salvador
    são_paulo setúbal sintra viseu
""")
PLACES = REGIONS | CITIES

NOT_NAMES = word_set("""
    monday tuesday wednesday thursday friday saturday sunday january february march september
    october november december christmas easter room floor gate desk seat table level phase step
    stage plan version chapter page section team marketing sales engineering finance hr support
    product design management legal operations qa production staging basic plus pro premium python
    java javascript typescript rust go kotlin react vue linux windows mac macos ubuntu android ios
    iphone postgres postgresql mysql sqlite mongodb kubernetes docker aws azure gcp vim neovim emacs
    vs vscode chrome firefox gmail outlook excel jira teams english portuguese spanish french home
    flat apartment block building unit rua avenida sala andar
    equipa equipe casa segunda terça quarta quinta sexta sábado domingo
""")
"""Capitalised, and yet neither a person, a town nor an employer."""
PRODUCTS = word_set("slack zoom notion github gitlab google apple spotify netflix figma linear")
"""One can work at them, but moving to them is no change of home."""

LONGEST_VALUE = 6
LONGEST_PLAIN_VALUE = 3
LONGEST_LIST_ITEM = 2

_WORD = regex(r"\S+")
_PARTICLES = frozenset({"de", "da", "do", "dos", "das", "del", "of", "upon", "am", "van", "&"})
_AMOUNT = any_case(
    r"(?:[A-Z]{0,3}[$€£¥] ?|(?-i:[A-Z]{3}) |[+(-])?\(?\d[\d.,()% -]*(?-i:[a-z]{0,3})(?![\w@-])"
)
_CODE = regex(r"[\d@_/\\]|\w\.\w")
_DECORATION = regex(r"(?: [^\w\s]+)+$")
_QUALIFIER = regex(r", ([^\W\d][\w ]*?)(?=$|,| now| agora)")
_NAME_PART = regex(r"(,| and| e) ((?:the )?(?!I\b)[A-ZÀ-Þ\d][\w.-]*(?: [A-ZÀ-Þ\d][\w.-]*)*)")
_ARTICLE_OF_NAME = regex(r"[oa]s? (?=[A-ZÀ-Þ])")
_FIXED_PAIRS = any_case("""
    fish and chips|mac(?:aroni)? and cheese|rock and roll|salt and (?:pepper|vinegar)|drum and bass
    |gin and tonic|black and white|sweet and sour|arroz e feijão""")


class Value(NamedTuple):
    text: str
    span: Span
    end: int
    """Where the words that belong to it end, closing markers included."""
    kind: Kind = "plain"


def value_end(clause: Clause, start: int, end: int) -> int:
    """Where the value stops and closers such as "now" or "anymore" begin."""
    if decoration := _DECORATION.search(clause.text, start, end):
        end = decoration.start()
    closer = clause.language.closer.search(clause.text, start, end)
    # The "Now" of a title is no marker.
    return closer.start() if closer and not closer[0].istitle() else end


def read_name(clause: Clause, start: int, caseless: bool) -> Value | None:
    """A proper name. "A small flat" and "night" are none, so they replace no town or employer."""
    text, language = clause.text, clause.language
    if text[start : start + 4].lower() == "the " and not caseless:
        start += 4
    stop = value_end(clause, start, clause.end)
    end = _name_end(text, start, stop) or _lower_case_name_end(clause, start, stop, caseless)
    name = text[start:end]
    if not name or name.endswith("'s") or name.split()[0].lower() in NOT_NAMES:
        return None
    if end < stop and not language.sequel.match(text, end + 1, stop):
        return None
    qualifier = _QUALIFIER.match(text, end, clause.reach)
    if qualifier and (match_key(qualifier[1]) in PLACES or qualifier[1].isupper()):
        # "Porto, Portugal" is the same home as "Porto", and is hidden as a whole.
        return Value(name, (start, qualifier.end()), qualifier.end(), "name")
    return Value(name, (start, end), clause.end if end == stop else end, "name")


def read_phrase(clause: Clause, start: int, end: int) -> Value | None:
    """A few words that mean something outside the conversation."""
    stop = value_end(clause, start, end)
    phrase = clause.text[start:stop]
    if len(phrase) > 2 and phrase[0] in "\"“'`" and phrase[-1] in "\"”'`":
        return Value(phrase[1:-1], (start + 1, stop - 1), end, "name")
    words = phrase.lower().split()
    if not 0 < len(words) <= LONGEST_VALUE or "\0" in phrase or not any(map(str.isalnum, phrase)):
        return None
    if ": " in phrase or (clause.language.function_words.issuperset(words) and phrase.islower()):
        return None
    if not clause.language.pointers.isdisjoint(words) and not _is_title(phrase):
        return None
    return Value(phrase, (start, stop), end)


def read_list(clause: Clause, start: int) -> list[Value]:
    """One value, or each of "jazz, blues and soul"."""
    if pair := _FIXED_PAIRS.match(clause.text, start, clause.reach):
        return [Value(pair[0], pair.span(), pair.end())]
    first = read_phrase(clause, start, clause.end)
    if first is None:
        return []
    joints = list(clause.language.list_joint.finditer(clause.text, clause.end, clause.reach))
    # Without a closing "and", what follows a comma is a remark or a name being called.
    if not joints or joints[0].start() != clause.end or joints[-1][0] == ", ":
        return [first]
    ends = [joint.start() for joint in joints[1:]] + [clause.reach]
    rest = [read_phrase(clause, j.end(), end) for j, end in zip(joints, ends, strict=True)]
    items = [item for item in rest if item and _is_list_item(item, clause.language)]
    parallel = len(items) == len(rest) and (
        len(joints) > 1 or _is_list_item(first, clause.language)
    )
    return [first, *items] if parallel else [first]


def with_whole_value(clause: Clause, start: int, *, commas: bool) -> Clause:
    """The clause, lengthened where a joint cut "War and Peace" or "12 Elm Street, Leeds"."""
    end = clause.end
    while part := _NAME_PART.match(clause.text, end, clause.reach):
        is_day = clause.language.kinds["day"].match(clause.text, part.start(2), part.end())
        if is_day or (part[1] == "," and not commas) or clause.text[start : clause.end].islower():
            break
        end = part.end()
    return replace(clause, end=end)


def read_typed(clause: Clause, start: int, end: int) -> list[Value]:
    """The value with its kind. "On Tuesday at 3pm in room 4" gives three."""
    contrast = clause.language.contrast.search(clause.text, start, end)
    stop = value_end(clause, start, contrast.start() if contrast else end)
    values: list[Value] = []
    position = start
    while position < stop and (value := _of_listed_kind(clause, position, stop)):
        values.append(value)
        position = value.end + 1
    if values:
        whole = position >= stop and not contrast
        return [*values[:-1], values[-1]._replace(end=end)] if whole else values
    if clause.language.drops_subject and (
        article := _ARTICLE_OF_NAME.match(clause.text, start, stop)
    ):
        start = article.end()
    remark = _remark_start(clause, start, stop)
    value = read_phrase(clause, start, remark or (contrast.start() if contrast else end))
    return [value._replace(kind=_kind(value, clause.language))] if value else []


def is_description(value: Value, language: Grammar) -> bool:
    """Whether it says what something is like ("too long") and not what it is."""
    too_long = len(value.text.split()) > LONGEST_PLAIN_VALUE
    return too_long or bool(language.descriptive.search(value.text))


def _remark_start(clause: Clause, start: int, stop: int) -> int | None:
    """Where "555-0199 during the day" or "900 with bills" goes on to say something else."""
    phrase, language = clause.text[start:stop], clause.language
    if phrase.partition(" ")[0].isalpha() and (phrase.islower() or _is_title(phrase)):
        return None
    starts = [
        found.start() - 1
        for pattern in (language.sequel, language.restriction)
        if (found := pattern.search(clause.text, start + 1, stop)) and found[0].islower()
    ]
    return min(starts, default=None)


def _of_listed_kind(clause: Clause, start: int, stop: int) -> Value | None:
    for kind, pattern in clause.language.kinds.items():
        if found := pattern.match(clause.text, start, stop):
            begin, end = found.span("value") if found["value"] else (start, stop)
            if kind == "location" and not read_phrase(clause, begin, end):
                return None
            # "May Lee" and "Rosa Parks" are people.
            if clause.text[end + 1 : min(end + 2, stop)].isupper() and kind == "day":
                return None
            return Value(clause.text[begin:end], (begin, end), end, kind)
    return None


def _kind(value: Value, language: Grammar) -> Kind:
    if value.kind == "name":
        return "name"
    if amount := _AMOUNT.match(value.text):
        is_degree = "%" in amount[0] and language.descriptive.search(value.text)
        return "plain" if is_degree else "amount"
    words = value.text.split()
    if len(words) > 1 and words[0] in {"a", "an", "the", "o", "um", "uma"}:
        del words[0]
    if words[0].isupper() and language.descriptive.fullmatch(words[0]):
        return "plain"
    return "name" if not words[0].islower() or _CODE.search(words[0]) else "plain"


def _name_end(text: str, start: int, stop: int) -> int:
    end = 0
    for word in _WORD.finditer(text, start, stop):
        if word[0] == "I" or word[0].startswith("I'"):
            break
        if word[0][0].isalnum() and word[0] != word[0].lower():
            end = word.end()
        elif not end or word[0] not in _PARTICLES:
            break
    return end


def _lower_case_name_end(clause: Clause, start: int, stop: int, caseless: bool) -> int:
    words = list(_WORD.finditer(clause.text, start, stop))[:LONGEST_PLAIN_VALUE]
    for word in reversed(words):
        if match_key(clause.text[start : word.end()]) in PLACES:
            return word.end()
    if not caseless or not words or not words[0][0].isalpha():
        return start
    first, language = words[0][0], clause.language
    is_common = not _COMMON.isdisjoint((first, first.removesuffix("s")))
    vague = is_common or first.endswith(_COMMON_ENDINGS) or first in language.function_words
    return start if vague else words[0].end()


def _is_title(phrase: str) -> bool:
    """As "Gone with the Wind" is, and "Dr. Silva on Main Street" might be."""
    first, _, rest = phrase.partition(" ")
    return first[:1].isupper() and rest.rpartition(" ")[2][:1].isupper() and first != "I"


def _is_list_item(item: Value, language: Grammar) -> bool:
    words = item.text.lower().split()
    return len(words) <= LONGEST_LIST_ITEM and language.function_words.isdisjoint(
        words[1:] if words[0] in language.articles else words
    )
