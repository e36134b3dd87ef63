"""Portuguese, of Portugal and of Brazil."""

from mnemolog.domain.language.lexicon import (
    DOSE,
    MONEY,
    NAME,
    Calendar,
    Cues,
    Form,
    Grammar,
    Lexicon,
    Questions,
    Voice,
    aliases,
    any_case,
    closers,
    numbered,
    openers,
    phrases,
    word_set,
)

_CALENDAR = Calendar(
    months=numbered(
        """janeiro; fevereiro; março; abril; maio; junho; julho; agosto; setembro; outubro;
        novembro; dezembro""",
        1,
    ),
    short_months=numbered("jan; fev; mar; abr; mai; jun; jul; ; ; ; nov", 1),
    column_months=numbered("ago; set; out; ; dez", 8),
    weekdays=numbered("segunda; terça; quarta; quinta; sexta; sábado; domingo", 0)
    | numbered("segunda-feira; terça-feira; quarta-feira; quinta-feira; sexta-feira", 0),
    units=aliases("""
        day = dia, dias; week = semana, semanas; weekend = fim de semana; month = mês, meses;
        year = ano, anos"""),
    near_days=numbered("anteontem; ontem; hoje; amanhã; depois de amanhã", -2),
    steps=numbered("último, última; este, esta, neste, nesta, nesse, nessa; próximo, próxima", -1),
    steps_after=numbered("passado, passada; ; que vem", -1),
    a_few="alguns|algumas",
    one="uma?",
    of="de",
    during="em|de|desde|ate",
    on_weekday="n[ao]",
    ago_before="ha|faz",
    ago_after="atras",
)

_NEGATIONS = word_set("não nao nunca jamais nem nenhum nenhuma ninguém sem")

_IN = "(?:em|n[oa]s?)"
_OF = "(?:de|d[oa]s?)"
_TO = "(?:para|pra|pro)(?: [oa]s?)?"
_FROM = rf"(?P<aside>{_OF} (?:\S+ ){{1,4}}?)?"
_ADVERB = "(?: (?:agora|mais|atualmente|muito|imenso|bastante|mesmo|tanto|nada|também))?"
_WEEKDAY = r"(?:(?:segunda|ter[çc]a|quarta|quinta|sexta)s?(?:[- ]feiras?)?|s[áa]bados?|domingos?)"
_MONTH = f"(?:{'|'.join(_CALENDAR.months)}|marco)"
_DATE = rf"""(?:(?:dia )?\d\d?º? de {_MONTH}|{_MONTH}|dia \d\d?|\d{{4}}-\d\d-\d\d
    |\d\d?/\d\d?(?:/\d{{2,4}})?)(?: de \d{{4}})?"""

_PLANO = any_case(rf"(?:plano|pacote|tarifário) (?:de )?(?P<value>{NAME}?)(?: d[oa] (?P<of>\w+))?")
_BEFORE_PLANO = "(?= (?:plano|pacote|tarifário) )"
_AGORA = "(?: agora| mais)?"
_NUMERO = r"\d{1,4}|uma?|dois|duas|três|quatro|cinco|seis|sete|oito|nove|dez|onze|doze"

_COUNTED = aliases("""
    children = filho, filhos, criança, crianças; daughters = filha, filhas; cats = gato, gatos;
    grandchildren = neto, netos; brothers = irmão, irmãos; sisters = irmã, irmãs;
    dogs = cão, cães, cachorro, cachorros; rabbits = coelho, coelhos; horses = cavalo, cavalos;
    chickens = galinha, galinhas; turtles = tartaruga, tartarugas; cars = carro, carros;
    bikes = bicicleta, bicicletas; tattoos = tatuagem, tatuagens;
    employees = funcionário, funcionários, empregado, empregados
""")

_HOLDINGS = (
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
        " ".join(_COUNTED),
        phrases(rf"te(?:nho|m|mos){_AGORA}(?= (?:{_NUMERO}) \w)"),
        "count",
        "number of",
        value=any_case(rf"(?P<value>{_NUMERO}) (?P<of>[^\W\d]+)"),
    ),
    Form(
        "conduzo conduz dirijo dirige",
        phrases(f"(?:conduzo?|dirijo|dirige){_AGORA}(?= uma? )"),
        "named",
        "car",
        value=any_case(f"uma? (?P<value>{NAME})"),
    ),
    Form(
        "peso pesa",
        phrases(rf"pes[oa]{_AGORA}(?= \d)"),
        "measure",
        "weight",
        value=any_case(r"(?P<value>\d[\d.,]* ?(?:kg|quilos))"),
    ),
    Form(
        "ganho ganha",
        phrases(rf"ganh[oa]{_AGORA}(?= \S*\d| R\$)"),
        "measure",
        "salary",
        value=any_case(rf"(?P<value>{MONEY} por (?:hora|semana|mês|ano))"),
    ),
    Form(
        "tomo toma",
        phrases(rf"tom[oa]{_AGORA}(?= \d)"),
        "measure",
        "dose",
        value=any_case(rf"{DOSE} de (?P<of>[^\W\d]+)(?: por dia)?"),
    ),
)

_FORMS = (
    Form(
        "moro mora moramos vivo vive vivemos resido reside morando morar viver",
        phrases(f"""(?:mor(?:o|a|amos|ando)|viv(?:o|e|emos)|resid[oe]
            |est(?:ou|á) a (?:morar|viver)){_ADVERB} {_IN}"""),
        "place",
        "home",
    ),
    Form(
        "mudei mudou mudamos mudámos mudámo mudamo fui foi",
        phrases(f"""(?:nos )?mud(?:ei(?:-me)?|ou(?:-se)?|[aá]mos|[aá]mo-nos) {_FROM}{_TO}
            |f(?:ui|oi) (?:morar|viver) (?:{_IN}|{_TO})"""),
        "place",
        "home",
        marks_change=True,
    ),
    Form(
        "trabalho trabalha trabalhando trabalhar",
        phrases(f"""(?:trabalh(?:o|a|ando)|est(?:ou|á) a trabalhar){_ADVERB}
            (?P<aside> como \\w+)? (?:n[oa]s?|{_TO})"""),
        "organisation",
        "employer",
    ),
    Form(
        "comecei começou",
        phrases(f"come(?:cei|çou) a trabalhar (?:n[oa]s?|{_TO})"),
        "organisation",
        "employer",
        marks_change=True,
    ),
    Form(
        "saí saiu deixei deixou despedi demiti",
        phrases("""(?:saí|saiu|despedi-me|demiti(?:-me)?) d[oa]
            |deix(?:ei|ou) de trabalhar n[oa]"""),
        "organisation",
        "employer",
        negated=True,
    ),
    Form("trabalho trabalha", phrases(f"trabalh[oa]{_ADVERB} como"), "phrase", "occupation"),
    Form(
        "gosto gosta gostamos adoro adora adoramos amo ama curto curte",
        phrases(f"gost(?:o|a|amos){_ADVERB} {_OF}|ador(?:o|a|amos)|am[oa]|curt[oe]"),
        "things",
        "likes",
        many=True,
    ),
    Form(
        "odeio odeia detesto detesta suporto suporta deixei deixou",
        phrases(f"""odei[oa]|detest[oa]|n[ãa]o suport[oa](?: mais)?
            |deix(?:ei|ou) de gostar {_OF}"""),
        "things",
        "likes",
        many=True,
        negated=True,
    ),
    Form(
        "alérgico alérgica alergia",
        phrases("(?:(?:sou|é)(?: mais)? alérgic[oa]|te(?:nho|m) alergia) (?:aos?|às?|a)"),
        "things",
        "allergy",
        many=True,
    ),
    Form(
        "vegetariano vegetariana vegano vegana",
        phrases("(?:sou|é)(?: mais)?(?= veg(?:etari)?an[oa])"),
        "phrase",
        "diet",
    ),
    Form("anos", phrases(r"te(?:nho|m)(?= \d{1,3} anos(?! de))"), "phrase", "age"),
    Form("chamo", phrases("chamo(?:-me)?"), "phrase", "name"),
    Form(
        "mudou passou subiu baixou foi mudei alterei troquei adiei",
        phrases(f"""(?:mudou|passou|subiu|baixou|foi (?:adiad|alterad|remarcad|antecipad|mudad)[oa])
            \\s{_FROM}(?:para|pra)|passou a ser"""),
        "property",
        marks_change=True,
    ),
    Form("é está fica", phrases("(?<=não )(?:é|está|fica) mais|é|está|fica"), "property"),
    Form("são", phrases("são"), "property", many=True),
)

_GRAMMAR = Grammar(
    forms=(*_HOLDINGS, *_FORMS),
    telltales=word_set("de do da dos das meu minha correção correcção afinal projeto atualização"),
    joint=any_case(r",? (?:e|mas|porque|pois|então)\s|,\s|\s[-–]+\s|\s?—\s?|\s\("),
    opener=openers("""
        correc?[çc][ãa]o|corrigindo|ac?tualiza[çc][ãa]o|na verdade|na realidade|afinal|aliás
        |ou melhor|quer dizer|enganei-me|me enganei|desculp[ae]|ops|n[ãa]o(?=,)|sim|ok|olá|oi|olha
        |bem(?=,)|bom(?=,)|então|e|mas|ah|já agora|a propósito|nota|lembrete|lembr[ae](?:-te)? que
        |sinceramente|basicamente
        |a partir de (?:agora|hoje)|agora|ac?tualmente|hoje em dia|recentemente|ontem"""),
    helpers=word_set("""
        não nao já ja nunca agora afinal ainda também atualmente actualmente realmente
        recentemente simplesmente me se estou está tô estamos
    """),
    closer=closers("""
        agora|afinal|na verdade|atualmente|hoje em dia|também|muito|demais|imenso|de novo"""),
    negations=_NEGATIONS,
    change=phrases("(?<!já )agora|hoje em dia|a partir de hoje|ac?tualiza[çc][ãa]o|j[áa] n[ãa]o"),
    correction=phrases("""
        correc?[çc][ãa]o|corrigindo|na verdade|na realidade|afinal|ou melhor|enganei-me
        |me enganei"""),
    heading=phrases("correc?[çc][ãa]o|corrigindo|ac?tualiza[çc][ãa]o|enganei-me|me enganei"),
    addition=phrases("também"),
    contrast=any_case(r"(?:,|,? e) n[ãa]o (?!s[óo]|sei|gost)|,? em vez d"),
    unreal=phrases("""
        se(?! mud| cham)(?<!-se)|caso|talvez|provavelmente|aparentemente|supostamente|imagin[ae]
        |suponha|supondo|acho|acha|achava|penso|pensa|creio|duvido|espero|parece|oxalá|tomara
        |disse(?:ram)?|diz(?:em)?|contou|falou|ouvi|escreveu|segundo (?:[oa]|(?-i:[A-Z])\\w+)
        |de acordo com|mentira|sonh(?:o|ei)|por exemplo|n[ãa]o sei|será"""),
    frame=phrases("""
        em|n[oa]s?|aos?|às|para|durante|quando|enquanto|antes|antigamente|até|amanhã|um dia|há"""),
    question=phrases("qual|quais|onde|quando|quem|como|o que|podes?|conheces?|sabes?|algum[a]?"),
    restriction=phrases(rf"""
        até|durante|quando|enquanto|às vezes|temporariamente|ou|só|apenas|amanhã|hoje|próxim[oa]
        |que vem|cedo|antes|depois|meio período|tempo parcial|em criança
        |(?:aos?|às|n[oa]s?) (?:fi(?:m|ns|nais) de semana|verão|inverno|férias|{_WEEKDAY})
        |por (?:uma?|dois|duas|\d+) (?:dia|semana|tempo)s?"""),
    long_ago=phrases(r"há \w+ anos|anos atrás|em (?:19|20)\d\d|por \w+ (?:meses|anos?)"),
    sequel=phrases(
        "com|desde|há|faz|como|em|n[oa]|perto|ontem|est[ea]|recentemente|agora|para|por"
    ),
    speaker=word_set("eu nós"),
    speaker_verbs=word_set("""
        moro moramos vivo vivemos resido mudei mudei-me mudamos mudámos mudámo-nos mudamo-nos fui
        trabalho comecei saí deixei despedi-me demiti demiti-me gosto gostamos adoro adoramos amo
        curto odeio detesto suporto sou tenho chamo chamo-me estou tô estamos
        temos passei troquei migrei conduzo dirijo peso ganho tomo
    """),
    drops_subject=True,
    never_before_verbs=word_set("isso isto aquilo ele ela eles elas você que qual como onde quem"),
    plural_subjects=frozenset(),
    third_person_helpers=frozenset(),
    possessives=word_set("meu minha meus minhas nosso nossa nossos nossas"),
    articles=word_set("o a os as"),
    genitive=any_case(r"(?P<attribute>.+) (?:d[oa]s?|de(?= (?-i:[A-ZÀ-Þ]))) (?P<owner>.+)"),
    function_words=word_set("""
        o a os as um uma uns umas eu tu você vocês ele ela eles elas nós gente me te se lhe meu
        minha teu tua seu sua dele dela deles delas isto isso aquilo este esta esse essa aquele
        aquela aqui ali lá quem que qual onde quando como quanto tudo nada todos todas ninguém
        alguém cada outro outra mesmo e ou mas em no na nos nas por para com sem não já é são foi
        era está antigo antiga anterior último última próximo próxima primeiro primeira ex hoje
        amanhã ontem agora coisa parte problema questão verdade ideia melhor pior resto mi tu su el
    """),
    pointers=word_set("""
        isto isso aquilo disto disso daquilo este esta esse essa desse dessa deste desta aquele
        aquela ele ela eles elas dele dela você vocês ti te mim me eu nós teu tua seu sua aqui ali
        lá que quando como onde quem tudo nada é são foi era está ou se hoje ideia
    """),
    current=word_set("novo nova atual actual correto correta"),
    descriptive=phrases(r"""
        \w{2,}(?:[ai]d[oa]s?|[aei]ndo|os[oa]s?|vel|mente|nte)|muito|tão|bem|mal|mais|menos|demais
        |bo[ma]|ótim[oa]|mau|má|ruim|péssim[oa]|lind[oa]|bonit[oa]|fei[oa]|legal|fixe|fácil|difícil
        |grande|pequen[oa]|velh[oa]|nov[oa]|car[oa]|barat[oa]|lent[oa]|frac[oa]|forte|long[oa]
        |curt[oa]|suj[oa]|limp[oa]|chei[oa]|vazi[oa]|cert[oa]|segur[oa]|chat[oa]|melhor|pior|feliz
        |triste|fri[oa]|alt[oa]|baix[oa]|perto|longe|sempre|em|n[oa]|com|sem|para|por|de|a|não"""),
    counted=_COUNTED,
    list_joint=any_case(rf",? (?:e|nem) (?:{_OF} )?|, (?:{_OF} )?"),
    changed_by_speaker=any_case("(?:eu )?(?:mudei|alterei|troquei|adiei) (?P<topic>.+?) para "),
    kinds={
        "day": any_case(rf"""(?:(?:n[oa]|em|às?|aos?|a|o) )?(?P<value>
            (?:próxim[oa] )?{_WEEKDAY}|{_DATE}|amanhã|hoje)(?![\w/-])"""),
        "time": any_case(r"""(?:(?:às?|as|ao) )?(?P<value>
            \d\d?(?:h(?:\d\d)?|:\d\d)|(?<=s )\d\d?(?: horas|$)|meio-dia|meia-noite)(?!\w)"""),
        "location": any_case(r"""
            (?:(?:n[oa]|em) (?=sala |(?-i:[A-ZÀ-Þ]))|a (?=sala ))?
            (?P<value>sala \w+|(?:(?<=n[oa] )|(?<=em ))(?-i:[A-ZÀ-Þ]).*
            |(?:n[oa]s?|(?:debaixo|atrás|dentro|em cima) d[oa]) .+)"""),
        "colour": any_case("""(?P<value>vermelh[oa]|verde|azul|amarel[oa]|laranja|rox[oa]|rosa
            |castanh[oa]|marrom|pret[oa]|branc[oa]|cinza|cinzent[oa])$"""),
    },
    attributes=aliases("""
        phone number = número de telefone, número de telemóvel, número de celular, número;
        phone = telefone, telemóvel, celular;
        email = endereço de email, endereço de e-mail;
        address = morada, endereço;
        birthday = aniversário, data de nascimento;
        home = cidade;
        employer = empregador;
        occupation = profissão;
        manager = chefe, gerente, gestor, gestora;
        name = nome;
        surname = sobrenome;
        age = idade;
        password = senha, palavra-passe;
        code = código;
        reference = referência, referencia;
        deadline = prazo, data limite;
        budget = orçamento;
        owner = responsável, dono, dona;
        status = estado, situação;
        rent = renda, aluguel;
        salary = salário;
        price = preço;
        size = tamanho;
        plan = plano;
        time zone = fuso horário;
        postcode = código postal, cep;
        colour = cor;
        folder colour = cor da pasta;
        favourite = favorito, favorita, preferido, preferida;
        food = comida, prato;
        drink = bebida;
        film = filme;
        book = livro;
        band = banda;
        team = equipa;
        favourite team = time favorito, time preferido;
        project = projeto, projecto;
        client = cliente;
        doctor = médico, médica;
        dentist = dentista;
        mother = mãe;
        father = pai;
        wife = esposa, mulher;
        husband = marido;
        girlfriend = namorada;
        boyfriend = namorado;
        parents = pais;
        sister = irmã;
        brother = irmão;
        son = filho;
        daughter = filha;
        dog = cão, cachorro, cadela;
        cat = gato, gata;
        friend = amigo, amiga;
        colleague = colega;
        cousin = primo, prima;
        neighbour = vizinho, vizinha;
        aunt = tia;
        uncle = tio;
        hobby = passatempo;
    """),
)

_WRITINGS = word_set("email e-mail mail mensagem texto carta artigo poema história")
_WRITING = f"(?:{'|'.join(sorted(_WRITINGS))})s?"
_REPORTS = "(?:disse|escreveu|enviou)"

_VOICE = Voice(
    cues=_WRITINGS | {f"{noun}s" for noun in _WRITINGS} | {"isto", "isso"},
    points_at_writing=rf"""(?:est[ea]s?|seguintes?) (?:\w+ ){{0,3}}{_WRITING}
        |{_REPORTS} is[ts]o(?=[.:])""",
    names_writing=rf"{_REPORTS}(?=\W*\Z)|{_WRITING} d[oa]",
    asks_to_edit="resum[ae]",
    names_other_words=f"{_WRITING}|{_REPORTS}|exemplo",
    points="isto|seguinte",
    points_back=r"acima|(?<=\w )isto(?=\W*\Z)",
    about_oneself=r"sobre mim|lembr[ae]|(?<!\w )(?:correção|atualização|nota)(?=\W*\Z)",
    salutation="car[oa]|prezad[oa]|olá|oi",
    stages="""imagina|imaginemos|suponha(?:mos)?|supõe|finge|finja|faz de conta|traduza?
        |reescrev[ae]|digamos|e se""",
    plays="(?:meu|minha) personagem",
    jokes="brincadeira|estou a brincar|tô brincando",
    playful=word_set("personagem brincadeira brincar brincando"),
    handing=word_set("favor"),
)

_CUES = Cues(
    allergies=word_set("""alergia alergias alérgico alérgica alergico alergica intolerante
        intolerância intolerancia celíaco celíaca celiaco celiaca"""),
    conditions=word_set("""asma asmático asmática diabético diabética epilepsia enxaquecas autista
        dislexia grávida gravida cadeirante surdo surda cego cega daltónico daltônico marcapasso
        hipertenso hipertensa insulina varfarina anticoagulante deficiência"""),
    diets=word_set("vegano vegana vegetariano vegetariana fobia"),
    owns=r"sou|somos|tenho|tem|estou|esta|sofro|tomo|toma|e$",
    possessive=r"meu|minha",
    triggers=word_set("""sempre nunca jamais não nao partir diante proibido prefiro prefere odeio
        detesto cadeira"""),
    impaired=r"cadeira de rodas",
    unable=r"nao (?:(?:posso|pode|consigo) (?:comer|beber|tomar|subir)|como|bebo|dirijo|conduzo)",
    rules=r"""^(?:sempre|nunca|jamais)(?! (?:fui|vi|tinha|que)\b)|a partir de agora|em diante
        |proibido""",
    prefers=r"prefiro|prefere|odeio|detesto|nao suporto",
    supposing=r"se|caso|imagina",
    passing=r"hoje|amanha|ontem|des[st]a vez|por agora|foi|d?isso",
    leans_back=r"ele|ela|isso",
    secret=r"(?:senha|palavra-passe)(?: \w+){0,3}(?: e|:) \S+",
)

PORTUGUESE = Lexicon(
    calendar=_CALENDAR,
    numbers=numbered(
        """dois, duas; três; quatro; cinco; seis; sete; oito; nove; dez; onze; doze; treze;
        catorze, quatorze; quinze; dezesseis; dezessete; dezoito; dezenove""",
        2,
    )
    | numbered("vinte; trinta; quarenta; cinquenta; sessenta; setenta; oitenta; noventa", 20, 10)
    | numbered(
        """cem, cento; duzentos; trezentos; quatrocentos; quinhentos; seiscentos; setecentos;
        oitocentos; novecentos""",
        100,
        100,
    ),
    scales={"dúzia": 12, "mil": 10**3}
    | dict.fromkeys(["milhão", "milhões"], 10**6)
    | dict.fromkeys(["bilhão", "bilhões"], 10**9),
    negations=_NEGATIONS,
    stop_words=word_set("""
        à às ao aos aquela aquele aquilo até com como da das de dela delas dele deles depois dos e é
        ela elas ele eles em entre essa essas esse esses esta está estão estas este estes estou eu
        foi foram há isso isto já lhe mais mas mesmo meu meus minha minhas muito na não nas nem nos
        nós nossa nossas nosso nossos num numa o os ou para pela pelas pelo pelos por pra qual
        quando que quem são se sem ser seu seus só sou sua suas também te têm tem tenho teu tu tua
        um uma você vocês
    """),
    abbreviations=word_set("dr. dra. sr. sra. prof. av."),
    opposing=word_set("detesta detesto odeia odeio parei parou"),
    conjunctions=word_set("e mas porque"),
    rough_numbers=word_set("metade centenas milhares"),
    speaker=word_set("eu meu minha"),
    listener=word_set("você vocês teu tua te"),
    pointers=word_set("isso isto aquilo ele ela eles elas"),
    greetings=word_set("oi olá ola tchau adeus obrigado obrigada valeu parabéns"),
    pleasantries=word_set("""
        sim claro beleza blz legal fixe ótimo perfeito combinado entendi percebi desculpa desculpe
        tá ta pois exato abraço beijos
    """),
    chatter=word_set("certo bom boa dia tarde noite tudo bem nada logo breve amanhã favor"),
    answers=word_set("sim não nao claro"),
    hedges=word_set("""
        talvez provavelmente possivelmente aparentemente supostamente acho creio parece suponho
    """),
    wishes=word_set("gostaria queria seria espero oxalá tomara fosse tivesse"),
    swearing=word_set("aff porra merda"),
    shouted=word_set("ODEIO DETESTO NUNCA"),
    denies_nothing=r"não só",
    courtesies=r"bom dia|boa (?:tarde|noite)|tudo bem",
    hedging=r"n[ãa]o (?:sei|tenho (?:a )?certeza)|se calhar|pode ser|ouvi dizer",
    asking=r"será que|qual|onde",
    voice=_VOICE,
    cues=_CUES,
    grammar=_GRAMMAR,
    questions=Questions(
        function_words=word_set("""o os as um uma de da do das dos em na no nas nos ao para
            por com sobre que qual quais quem como onde quando quanto porque eu voce meu
            minha meus minhas nao foi sao esta tenho tem se ou"""),
        talk_words=word_set("""falamos falei falar conversamos conversa discutimos
            fizemos estavamos fazer fazendo perguntei pedi resume resumo gente"""),
        last_time=r"""(?:ultima|outra) (?:vez|conversa|sessao)|onde (?:e que )?(?:paramos
            |ficamos)""",
        whole_list=r"""list[ae]r?(?= tod)|tod[oa]s (?:[oa]s|meus|minhas)
            |quant[oa]s(?: vezes)?|quanto(?= gastei| paguei)|no total|ao todo""",
        samples=(
            "A ponte velha é de pedra.",
            "Acho que você está com o errado.",
            "Há duas colheres na gaveta.",
            "Ninguém sabia o que dizia o sinal.",
        ),
    ),
)
