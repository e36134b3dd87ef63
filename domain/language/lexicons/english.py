"""English."""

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
        """january; february; march; april; may; june; july; august; september; october; november;
        december""",
        1,
    ),
    short_months=numbered("jan; feb; mar; apr; ; jun; jul; aug; sept, sep; oct; nov; dec", 1),
    weekdays=numbered(
        "monday; tuesday, tues; wednesday; thursday, thurs; friday, fri; saturday; sunday", 0
    ),
    seasons=numbered("spring; summer; autumn, fall; winter", 3, 3),  # North of the equator.
    units=aliases("""
        day = day, days; week = week, weeks; weekend = weekend, weekends; month = month, months;
        year = year, years"""),
    near_days=numbered(
        """day before yesterday; yesterday, last night; today, tonight, this morning, this evening;
        tomorrow; day after tomorrow""",
        -2,
    ),
    steps=numbered("last, past, this past; this; next, coming, this coming", -1),
    a_few="few|couple of|couple|several",
    one="an?",
    of="of",
    during="in|during|of|since|until|by|early|late|mid|last|next|this",
    in_season="(?:in|during|over)(?: the)?",
    on_weekday="on",
    ago_after="ago",
)

_NEGATIONS = word_set("""
    no not never neither nor nobody none nothing without cannot cant didnt doesnt dont isnt wasnt
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't needn't
    shan't shouldn't wasn't weren't won't wouldn't
""")

_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
_MONTH = f"(?:{'|'.join([*_CALENDAR.months, *_CALENDAR.short_months])})"
_ORDINAL = r"\d\d?(?:st|nd|rd|th)"
_DATE = rf"""(?:(?:the )?(?:{_ORDINAL}|\d\d?) (?:of )?{_MONTH}
    |{_MONTH}(?: (?:the )?(?:{_ORDINAL}|\d\d?))?|the {_ORDINAL}
    |\d{{4}}-\d\d-\d\d|\d\d?/\d\d?(?:/\d{{2,4}})?)(?:,? \d{{4}})?"""
_CLOCK = r"\d\d?(?:[:.]\d\d)? ?(?:[ap]\.?m\.?|o'clock)|\d\d?:\d\d|noon|midnight|midday"
_FROM = r"(?P<aside>from (?:\S+ ){1,4}?)?"

_PLAN_WORDS = "plan tier package tariff subscription membership"
_PLAN_NOUN = f"(?:{_PLAN_WORDS.replace(' ', '|')})"
_PLAN = any_case(
    rf"(?:the|an?|your) (?P<value>{NAME}) {_PLAN_NOUN}(?: (?:with|for|at) (?P<of>\w+))?"
)
_BEFORE_PLAN = rf"(?= (?:the|an?|your) (?:\S+ ){{1,3}}{_PLAN_NOUN}\b)"
_COLOUR = "(?:(?:new|old|red|blue|green|black|white|silver|gr[ae]y|used) )?"
_VEHICLE = any_case(rf"(?:an?|the|my) {_COLOUR}(?P<value>{NAME})")
_NUMBER = r"\d{1,4}|an?|no|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_HAVE = "(?:(?<=ve )|(?<='s )|have |has )got|have|has|owns?"
_BEFORE_VERSION = r"(?= [a-z][\w.]* v?\d[\d.]*(?![\w:]))"
_SWITCHED = "(?:upgraded|downgraded|switched|moved|changed)(?: up| down| over| back)?"
_AWAY_FROM = r"(?P<aside> from(?: \S+){1,4}?)?"

_TOOLS = """
    python node java php ruby go rust swift kotlin scala typescript react angular vue django rails
    laravel spring postgres postgresql mysql redis mongodb kubernetes airflow spark terraform ubuntu
    debian fedora windows macos ios android unity
"""
_COUNTED = aliases("""
    children = child, children, kid, kids; sons = son, sons; daughters = daughter, daughters;
    grandchildren = grandchild, grandchildren, grandkid, grandkids; siblings = sibling, siblings;
    brothers = brother, brothers; sisters = sister, sisters; pets = pet, pets; cats = cat, cats;
    dogs = dog, dogs; rabbits = rabbit, rabbits; horses = horse, horses; turtles = turtle, turtles;
    chickens = chicken, chickens, hen, hens; cars = car, cars; tattoos = tattoo, tattoos;
    bikes = bike, bikes, bicycle, bicycles; employees = employee, employees, staff
""")
_VERSION = any_case(
    rf"(?P<of>{'|'.join(_TOOLS.split())}|node\.js) v?(?P<value>\d+(?:\.\d+){{0,2}})"
)

_HOLDINGS = (
    Form(_PLAN_WORDS, phrases(f"on{_BEFORE_PLAN}"), "plan", "plan", value=_PLAN),
    Form(
        _PLAN_WORDS,
        phrases(f"{_SWITCHED}{_AWAY_FROM} to{_BEFORE_PLAN}"),
        "plan",
        "plan",
        marks_change=True,
        value=_PLAN,
    ),
    Form(
        " ".join(_COUNTED),
        phrases(rf"(?:{_HAVE})(?= (?:{_NUMBER}) [a-z]+(?![\w'-]))"),
        "count",
        "number of",
        value=any_case(rf"(?P<value>{_NUMBER}) (?P<of>[a-z]+)"),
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
        value=any_case(f"(?P<value>{NAME})"),
    ),
    Form(
        "weigh weighs",
        phrases("weighs?"),
        "measure",
        "weight",
        value=any_case(r"(?P<value>\d[\d.,]* ?(?:kg|kilos|lbs?|pounds|stone(?: \d\d?)?))"),
    ),
    Form(
        "earn earns",
        phrases("earns?"),
        "measure",
        "salary",
        value=any_case(rf"(?P<value>{MONEY}(?: (?:an?|per) (?:hour|week|month|year))?)"),
    ),
    Form(
        "rent",
        phrases(r"pays?(?= \S*\d.* rent\b)"),
        "measure",
        "rent",
        value=any_case(rf"(?P<value>{MONEY})(?: (?:a|per) month)?(?: in| for)? rent(?: a month)?"),
    ),
    Form(
        "take takes taking",
        phrases(r"(?:takes?|taking)(?= \d)"),
        "measure",
        "dose",
        value=any_case(rf"{DOSE} of (?P<of>[a-z]+)(?: a day| daily)?"),
    ),
    Form(
        _TOOLS,
        phrases(f"(?:on|uses?|using){_BEFORE_VERSION}"),
        "measure",
        "version",
        value=_VERSION,
    ),
    Form(
        _TOOLS,
        phrases(f"{_SWITCHED} to{_BEFORE_VERSION}"),
        "measure",
        "version",
        marks_change=True,
        value=_VERSION,
    ),
)

_FORMS = (
    Form(
        "live lives living reside resides based lived",
        phrases(r"""(?:lives?|living|resides?|based) in
            |(?:(?<=ve )|(?<=has ))lived in(?= .* (?:for|since) )"""),
        "place",
        "home",
    ),
    Form(
        "moved relocated emigrated",
        phrases(rf"(?:moved|relocated|emigrated) (?:back |over |house |home )?{_FROM}to"),
        "place",
        "home",
        marks_change=True,
    ),
    Form("moved", phrases("moved (?:out of|away from)"), "place", "home", negated=True),
    Form(
        "work works working employed",
        phrases(
            r"(?:works?|working)(?P<aside> as an? (?:\w+ ){0,2}\w+)? (?:at|for)|employed (?:at|by)"
        ),
        "organisation",
        "employer",
    ),
    Form(
        "started job joined switched changed",
        phrases(r"""started (?:working|work|a (?:new )?job|my new job) (?:at|for)|started at
            |(?:got|took) a (?:new )?job at|(?:switched|changed) (?:jobs|employers?) to
            |joined(?= .* as an? )"""),
        "organisation",
        "employer",
        marks_change=True,
    ),
    Form(
        "left quit resigned stopped retired",
        phrases("""(?:left|quit) (?:my|his|her) job at|stopped working (?:at|for)
            |(?:resigned|retired) from|left|quit"""),
        "organisation",
        "employer",
        negated=True,
    ),
    Form("work works working", phrases("(?:works?|working) as an?"), "phrase", "occupation"),
    Form(
        "like likes love loves enjoy enjoys adore adores fan fond into",
        phrases("""likes?|loves?|enjoys?|adores?|an? (?:big |huge )?fan of|fond of
            |(?:(?<='m )|(?<= am )|(?<= is )|(?<= not )|(?<= really )|(?<= longer ))into"""),
        "things",
        "likes",
        many=True,
    ),
    Form(
        "hate hates dislike dislikes detest detests loathe loathes stand bear gone liking liked",
        phrases("""hates?|dislikes?|detests?|loathes?|can(?:'?t|not| no longer) (?:stand|bear)
            |gone off|stopped liking|never liked"""),
        "things",
        "likes",
        many=True,
        negated=True,
    ),
    Form("prefer prefers", phrases("prefers?"), "preference"),
    Form("allergic", phrases("allergic to"), "things", "allergy", many=True),
    Form(
        "vegetarian vegan pescatarian",
        phrases("(?:an?|am|is|not|longer|now|i'?m)(?= (?:vegetarian|vegan|pescatarian))"),
        "phrase",
        "diet",
    ),
    Form(
        """changed moved switched rescheduled postponed pushed updated went gone increased
        decreased rose""",
        phrases(rf"""(?:was )?(?:changed|moved|rescheduled|postponed|pushed(?: back)?|updated
            |switched|increased|decreased|rose|(?:went|gone) (?:up|down))
            \s{_FROM}(?:to|until)"""),
        "property",
        marks_change=True,
    ),
    Form("old", phrases(r"(?:am|is|i'?m)(?= \d{1,3} years old)"), "phrase", "age"),
    Form("is isn't isnt", phrases("is(?:n'?t)?"), "property"),
    Form(
        "name's number's email's",
        any_case(r"(?:(?<=name)|(?<=number)|(?<=email))'s(?= )"),
        "property",
    ),
    Form("are aren't", phrases("are(?:n't)?"), "property", many=True),
)

_GRAMMAR = Grammar(
    forms=(*_HOLDINGS, *_FORMS),
    telltales=word_set("the of my correction actually update"),
    joint=any_case(r"""
        ,? (?:and|but|so(?! much)|because|although|though(?= ))\s|,\s(?!\d{4}\b)|\s[-–]+\s|\s?—\s?
        |\s\((?!\d+\))"""),
    opener=openers("""
        correction|corrected|update|edit(?=:)|actually|in fact|i meant?|scratch that|my mistake
        |my bad|oops|sorry|wait|no(?=,| wait)|nope|yes|yeah|yep|ok|okay|oh|well|hi|hey|hello|thanks
        |so|and|but|also|anyway|btw|by the way|fyi|just so you know|for the record|honestly|please
        |(?:just )?to (?:be clear|clarify)|(?:remember|note)(?: that)?|reminder|heads up|ps
        |(?:good|big|great) news|guess what|(?:quick|small) (?:update|correction)|change of plans?
        |(?:like|as) i said|right now|now|nowadays|these days|currently|from now on|personally
        |um+|uh+|basically|literally|really
        |as of (?:today|now)|recently|yesterday|last (?:week|month)"""),
    helpers=word_set("""
        am is are have has been do does don't dont doesn't doesnt isn't aren't not no longer never
        now actually currently still also just recently finally already really absolutely totally
        truly definitely literally basically simply quite honestly both called named always
    """),
    closer=closers("""
        right now|now|nowadays|these days|any ?more|any longer|from now on|instead|actually|too
        |as well|also|again|though|a lot|(?:so|very) much|at all|btw|by the way|currently
        |lately"""),
    negations=_NEGATIONS,
    change=phrases("""
        now(?!,)|now on|as of now|nowadays|these days|instead|as of today|change of plans?|update
        |any ?more|no longer"""),
    correction=phrases("""
        correction|corrected|edit|actually|i meant|scratch that|my mistake|my bad|oops
        |no,? wait"""),
    heading=phrases("correction|corrected|update|edit|scratch that|change of plans?"),
    addition=phrases("also|too|as well|both"),
    contrast=any_case(
        r"(?:(?:,|,? and) not| \(not|,? instead of) (?!only|just|far|that|too|sure|bad)"
    ),
    unreal=phrases("""
        if|unless|whether|suppose|supposing|imagine|pretend|assum(?:e|ing)|hypothetically|wish|hope
        |maybe|perhaps|probably|possibly|apparently|allegedly|supposedly|reportedly|rumou?rs?
        |thinks?|thought|guess(?! what)|believes?|doubt|reckon|not sure|not true|false|lied?
        |(?<!like i )(?<!as i )said|says?|saying|told|tells|claims?|claimed|heard|wrote|writes
        |mentioned|according to|dream(?:t|ed)?|for example|e\\.g"""),
    frame=phrases("""
        in|on|at|for|during|when|whenever|while|back|before|until|once|as an?|next|tomorrow|soon
        |someday|one day|sometimes|years ago|growing up|ideally|previously|originally"""),
    question=phrases("""
        what|what's|where|when|which|who|how|why|any|(?:can|could|would|do|will) (?:you|i) \\w+"""),
    restriction=phrases(rf"""
        until|till|during|when|whenever|while|sometimes|occasionally|temporarily|part[ -]time|or
        |only|on the side|next|tomorrow|today|tonight|soon|starting|briefly|early|then|before
        |(?:on|at|every|most) (?:the )?(?:weekends?|weekdays?|nights?|{_WEEKDAY})
        |(?:in|for|over|this) (?:the )?(?:summer|winter|weekend|holidays?|week|day)s?
        |for (?:an?|one|two|three|a few|\d+) (?:day|night|week|semester|while|bit)s?
        |for (?:a|one) month|half (?:of )?the|in my (?:dreams?|head)
        |as a (?:kid|child|teen\w*|student|volunteer)"""),
    long_ago=phrases(r"years ago|in (?:19|20)\d\d|for (?:\w+ ){1,2}(?:months?|years?)"),
    sequel=phrases("""
        with|since|for|as|in|near|on|from|last|this|yesterday|recently|now|after|to|not|instead
        |which|where|full[ -]time|permanently|(?:\\w+ ){1,3}ago"""),
    speaker=word_set("i we i'm im ive"),
    speaker_verbs=word_set("""
        live reside work like love enjoy adore hate dislike detest loathe prefer am i'm im
        drive ride bank weigh earn take use own
    """),
    drops_subject=False,
    never_before_verbs=word_set("""
        it that this these those there here you they he she what which who how where why when the
        your to would could will should things
    """),
    plural_subjects=word_set("parents"),
    third_person_helpers=word_set("does doesn't doesnt"),
    possessives=word_set("my our"),
    articles=word_set("the"),
    genitive=any_case(r"(?P<attribute>.+) (?:of|for) (?P<owner>.+)"),
    function_words=word_set("""
        a an the i we you he she it they me us him her them my our your his its their this that
        these those there here who what which where when why how whose all some any each every both
        either neither none no not nobody everyone everybody someone somebody anyone everything
        something nothing anything one ones people other another such many most more much few same
        and or but if so as than then of for to in on at by with from about like is are was were be
        been am do does did have has had will would can could should may might must let's i'd i'll
        it's that's there's here's what's he's she's old former previous last next first second
        third future ex only just even also never always often sometimes today tomorrow yesterday
        tonight now thing things part point problem issue truth fact idea reason question answer
        best worst biggest hardest rest yours mine mijn ik ons onze i'm i've two three
    """),
    pointers=word_set("""
        it it's its this that that's these those them they they're you you're your yours he she him
        her his their we us our i i'm i've me myself mine there here how what when where why who
        which whatever one ones everything anything something nothing both all such same is are was
        were will would can could has have had if than or today tonight idea
    """),
    current=word_set("new current updated correct"),
    descriptive=phrases(r"""
        \w{2,}(?:[^e]ed|ing|ful|ous|less|able|ible|\w\wive|ly)
        |(?:dirt|rust|nois|mess|craz|funn|eas
        |bus|happ|heav|empt|read|prett|laz|tin|trick|scar|angr|hungr|health|cos|coz|love)y
        |so|too|very|quite|pretty|super|rather|more|less|much|way|such|kind|sort|bit|always|often
        |good|great|bad|nice|fine|ok|okay|awesome|cool|fun|best|better|worse|worst|wrong|right|weak
        |strong|long|short|big|small|huge|little|old|new|hard|tough|difficult|simple|slow|fast|high
        |low|full|dead|sick|ill|broken|gone|lost|down|up|off|out|over|back|away|safe|secure|secret
        |private|different|important|perfect|special|cute|sweet|hot|cold|warm|wet|dry|clean|cheap
        |real|true|key|tight|close|near|far|soon|done|due|unknown|invalid|incorrect|correct|clear
        |fantastic|excellent|brilliant|unique|mess|nightmare|pain|joke|disaster|blast|well|sore
        |to|into|in|on|at|for|with|about|like|as|from|of|by|under|the|my|no|not|worth|still|just"""),
    counted=_COUNTED,
    list_joint=any_case(r",? and |, "),
    changed_by_speaker=any_case(r"""
        (?:i|we)(?:'ve| have)? (?:just )?(?:changed|moved|updated|rescheduled|switched)
        \s(?P<topic>(?:my|our|the) .+?) to """),
    kinds={
        "day": any_case(rf"""(?:due )?(?:on |in )?(?P<value>(?:by )?(?:
            (?:(?:next|this|every) )?{_WEEKDAY}(?: {_DATE}| morning| afternoon| evening| night)?
            |{_DATE}|tomorrow|today|tonight|next (?:week|month)))(?![\w/-])"""),
        "time": any_case(rf"(?:at )?(?P<value>{_CLOCK}|(?<=at )\d\d?$)(?!\w)"),
        "location": any_case(r"""
            (?:(?:in|at|on) (?=room |floor |gate |building )|(?:in|at) (?=(?-i:[A-ZÀ-Þ])))?
            (?P<value>(?:room|floor|gate|building) \w+|(?:(?<=in )|(?<=at ))(?-i:[A-ZÀ-Þ]).*
            |(?:(?:in|at|on|under|behind|inside|next to) |(?<=moved to ))(?:the|my|our)
            \s(?!way|mood|works|details|past|future|same|air|rise|process|cards|.*list|mind|heart
            |thoughts|blood|middle of|calendar|diary|agenda|budget|road).+
            |(?:on|under|behind|next to) (?-i:[A-ZÀ-Þ]).*)"""),
        "colour": any_case("""(?P<value>(?:light |dark )?(?:red|green|blue|yellow|orange
            |purple|pink|brown|black|white|gr[ae]y|teal|silver|gold|navy|beige))$"""),
    },
    attributes=aliases("""
        phone number = telephone number, mobile number, cell number, cell phone number, number,
            mobile phone number;
        email = email address, e-mail, e-mail address;
        address = home address, street address, postal address;
        birthday = date of birth, birth date;
        home = city, home city;
        employer = workplace;
        occupation = job, profession;
        manager = boss;
        deadline = due date;
        reference = ref, reference number;
        surname = last name, family name;
        name = first name;
        time zone = timezone;
        postcode = zip code, postal code;
        colour = color;
        favourite = favorite, fav, fave;
        film = movie;
        wifi = wi-fi;
        mother = mom, mum;
        father = dad;
        neighbour = neighbor;
        colleague = coworker, co-worker;
    """),
)

_WRITINGS = word_set("""
    email e-mail mail message text letter note review post comment tweet article passage paragraph
    essay story poem song lyric dialogue transcript prompt bio document draft
""")
_REPORTING = word_set(
    "said says wrote writes sent texted emailed messaged forwarded replied posted reads"
)
_WRITING = f"(?:{'|'.join(sorted(_WRITINGS))})s?"
_REPORTS = f"(?:{'|'.join(sorted(_REPORTING))})"

_VOICE = Voice(
    cues=_WRITINGS | {f"{noun}s" for noun in _WRITINGS} | _REPORTING | {"got", "received"},
    points_at_writing=rf"""(?:this|these|following|below|here(?:['’]s| is| are))
        [ ](?:[\w'’]+ ){{0,3}}{_WRITING}|{_REPORTS} (?:me |us )?this(?=[.:])
        |(?:got|received) this from""",
    names_writing=rf"""{_REPORTS}(?: me| us| back)?(?=\W*\Z)|{_WRITING} (?:by|from)
        |\w+['’]s (?:\w+ )?{_WRITING}(?=\W*\Z)|(?:reply|respond) to""",
    asks_to_edit="(?:please |(?:can|could) you )?(?:summari[sz]e|tl;?dr|shorten|edit|fix|correct)",
    names_other_words=f"{_WRITING}|{_REPORTS}|from|example",
    points=r"""following|below
        |(?<=\w )(?:this|these)(?! (?:week|month|year|morning|afternoon|evening|time|days))""",
    points_back=r"(?:the|text) above|(?<=\w )this(?=\W*\Z)",
    about_oneself=r"""about (?:me|myself|us)|remember|in mind
        |(?<![\w'’] )(?:my (?:\w+ )?(?:rules|needs|details|preferences|allergies)|correction
        |note to self|(?:\w+ )?(?:update|note)|important|fyi)(?=\W*\Z)""",
    salutation=r"dear|hi|hello|hey|good \w+",
    stages=r"""(?:let['’]s |please |can you |could you |now )?(?:imagine|pretend|suppose|assume
        |translate|rewrite|rephrase|paraphrase|proofread|summari[sz]e(?=:)|let['’]s say|what if
        |hypothetically|act as|you are (?:now|(?-i:[A-Z][\w-]+,))|once upon a time
        |(?:write|continue) (?:[\w-]+ ){0,4}(?:story|poem|song|scene|monologue))""",
    casts="(?:now )?you are an?",
    plays=r"""role-?play\w*|you to (?:act as|pretend)|in character|let['’]s play a game
        |my (?:main )?(?:character|persona|protagonist|narrator)(?=:| is| was|['’]s|,)
        |play(?:ing)? (?:as|the (?:role|part) of)(?! (?:well|much|often|soon))
        |in my (?:story|novel|screenplay)""",
    jokes="just kidding|jk|only joking|just joking",
    playful=word_set("""
        role roleplay roleplays roleplaying act pretend character character's persona persona's
        protagonist protagonist's narrator narrator's play playing story novel screenplay kidding
        jk joking
    """),
    thanks=word_set("thanks thank thx cheers"),
    handing=word_set("here please pls help see"),
)

_CUES = Cues(
    allergies=word_set("""allergic allergy allergies intolerant intolerance anaphylaxis
        anaphylactic epipen coeliac celiac"""),
    conditions=word_set("""asthma asthmatic diabetes diabetic epilepsy epileptic seizures migraines
        arthritis dyslexia dyslexic adhd autism autistic ptsd bipolar dementia alzheimer's
        parkinson's crohn's colitis ibs eczema gout copd osteoporosis hypertension haemophilia
        hemophilia glaucoma pacemaker dialysis chemotherapy warfarin insulin anticoagulants
        thinners immunocompromised sclerosis palsy lupus cancer pregnant breastfeeding wheelchair
        crutches deaf colourblind colorblind disability diagnosed"""),
    diets=word_set("""vegan vegetarian pescatarian halal kosher teetotal phobia claustrophobic"""),
    owns=r"""(?:i'?m|i'?ve|s?he's|we're|am|is|are|has|have|gets|uses|takes|as an?|(?:i|we) (?:get
        |use|take|keep|eat|suffer))(?! (?:\w+ing|been \w+ing|the|no|some|tried|heard)\b)""",
    possessive=r"(?:my|his|her|our)(?: \w+)?$",
    triggers=word_set("""always never don't dont not can't cant cannot stop avoid forbidden now
        exceptions forward prefer prefers hate dislike favourite favorite blind sober hearing heart
        kidney liver pressure reader use answers replies"""),
    impaired=r"""(?:i'?m|am|is) (?:\w+ )?(?:blind(?! to)|sober|hard of hearing)
        |(?:ha(?:ve|s)|i've|my) (?:\w+ ){0,2}(?:(?:heart|kidney|liver) (?:condition|disease|failure)
        |blood pressure|hearing aids?|screen reader)""",
    unable=r"""(?:can'?t|cannot|(?:i|we) (?:never|don'?t|do not)) (?:eat|drink|drive|swim|smoke)""",
    rules=r"""^(?:please )?(?:always|never)(?! (?:mind|\w+ed|been|had|seen|heard|give up|a|good)\b)
        |from now on|going forward|must (?:always|never)|not allowed|(?:is|are) forbidden
        |no exceptions""",
    orders=r"""(?:\w+, |and |also )?(?:please )?(?:stop \w+ing|avoid|only use|we use
        |(?:don'?t|do not)(?! (?:worry|forget|know|think|care|mind|be)\b)
        |keep (?:your )?(?:answers|replies)|use .{1,40} (?:not|instead of))""",
    prefers=r"""(?:i|we)(?: \w+ly| much)? (?:prefer|hate|dislike|avoid|can'?t stand)
        |my favou?rite \w+ is|^(?!s?he)\w+ prefers""",
    supposing=r"if|what if|unless|suppose|imagine",
    passing=r"""today|tonight|tomorrow|yesterday|for now|this time|yet|used to|was|were|i'll|i will
        |(?:prefer|hate|like|love|enjoy) (?:it|that|this|these|those|them|how|your?)""",
    contrast=r"(?<=\w)(?:, (?:not|never)| not| instead of)(?<! do not)(?<!must not)(?<!should not)",
    fillers=word_set("""always never don't dont not no stop must use using add adding put write
        from now again ever remember told said ugh repo repository project"""),
    leans_back=r"(?:(?:and|but|so) )?(?:he|she|they|it|that|this|those|these)",
    secret=r"""(?:password|passcode|passphrase|pin)(?: \w+){0,3}(?:'s| is| to|:| =) ?\S+
        |(?:password|passcode|pin|passport|code|key|token|secret)(?:\W+\w+){0,3}\W+[\w-]*\d[\w-]{2,}""",
)

ENGLISH = Lexicon(
    calendar=_CALENDAR,
    numbers=numbered(
        """zero; one; two; three; four; five; six; seven; eight; nine; ten; eleven; twelve;
        thirteen; fourteen; fifteen; sixteen; seventeen; eighteen; nineteen""",
        0,
    )
    | numbered("twenty; thirty; forty; fifty; sixty; seventy; eighty; ninety", 20, 10),
    ordinals=numbered(
        "first; second, twice; third, thrice; fourth; fifth; sixth; seventh; eighth; ninth; tenth",
        1,
    ),
    scales={"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9},
    negations=_NEGATIONS,
    stop_words=word_set("""
        a about above after again all also am an and any are aren't as at be because been before
        being below between both but by can can't cannot could couldn't did didn't do does doesn't
        doing don't down during each even few for from further get got had hadn't has hasn't have
        haven't having he he'd he'll he's her here here's hers herself him himself his how i i'd
        i'll i'm i've if in into is isn't it it'll it's its itself just let's me more most much my
        myself no nor not now of off on once only or other our ours ourselves out over own really
        same she she'd she'll she's should shouldn't so some such than that that's the their theirs
        them themselves then there there's these they they'd they'll they're they've this those
        through to too under until up us very was wasn't we we'd we'll we're we've were weren't what
        what's when where which while who who's whom why will with won't would wouldn't you you'd
        you'll you're you've your yours yourself
    """),
    abbreviations=word_set("dr. mr. mrs. ms. st. prof. mt. vs. e.g. i.e. approx."),
    opposing=word_set("""
        avoid avoided avoids dislike disliked dislikes hate hated hates quit quits refuse refused
        refuses stopped unable
    """),
    conjunctions=word_set("and but because although though while whereas since when which"),
    rough_numbers=word_set("half dozens hundreds thousands millions billions"),
    speaker=word_set("i i'd i'll i'm i've my"),
    listener=word_set("you your you're you've you'll yours ya"),
    pointers=word_set("it it's that that's this these those they they're them he she"),
    greetings=word_set("""
        hi hey hello hiya yo bye goodbye thanks thank thx ty cheers congrats congratulations wow
        welcome
    """),
    pleasantries=word_set("""
        ok okay k kk okey yes yeah yep yup nope nah sure alright great nice cool awesome amazing
        perfect lovely wonderful fantastic brilliant glad sorry oh ah aw aww oops hm hmm mhm um uh
        haha hehe lol lmao omg woohoo yay sounds agreed agree exactly indeed totally absolutely
        definitely noted understood gotcha np appreciate appreciated anytime
    """),
    chatter=word_set("""
        ya right fine good excellent sweet neat please pls sound see talk soon later tomorrow
        morning afternoon evening night day weekend take care luck problem worries lot well hear
        makes sense true know like love keep going go way interesting fun funny one everyone guys
        man buddy mate catch how's happy help helpful works thing meet pleasure bunch million many
        chat next time continue proceed ahead carry
    """),
    answers=word_set("yes yeah yep yup no nope nah never always sure"),
    hedges=word_set("""
        maybe perhaps probably possibly might guess suppose apparently supposedly allegedly unsure
        dunno presumably seems seem reckon iirc afaik rumour rumor think unclear
    """),
    wishes=word_set("if would i'd wish hope hopefully imagine someday gonna wanna"),
    swearing=word_set("""
        ugh argh grr omg wtf ffs damn dammit fuck fucking shit crap sucks stupid furious angry
    """),
    shouted=word_set("HATE LOVE NEVER WORST STAND SICK WHY"),
    denies_nothing=r"""(?:can't|cannot|couldn't) (?:wait|believe)|not (?:only|just)
        |stopped (?:by|at)|no (?:doubt|matter|wonder|worries)|nothing (?:beats|like|better)""",
    courtesies=r"""good (?:morning|afternoon|evening|night)|how are you|how's it going|what's up
        |see you|continue|proceed|go ahead|go on|carry on|keep going""",
    hedging=r"""not (?:\w+ )?(?:sure|certain)|pretty sure|(?:may|could) (?:be|have)|i believe
        |i heard|don't know|or something""",
    asking=r"""(?:what|where|when|who|why|how) (?:is|are|was|do|does|did|can|should)
        |(?:do|does|did|can|could|should|is|are) (?:i|you|we|it|there|the|my)""",
    voice=_VOICE,
    cues=_CUES,
    grammar=_GRAMMAR,
    questions=Questions(
        function_words=word_set("""the is are was were am be been do does did have has had
            my me we our you your it its this that what when where who which why how of to
            for with about from and not can could would should there any"""),
        talk_words=word_set("""talk talked talking discuss discussed discussing
            discussion chat chatted chatting conversation conversations speak spoke ask asked
            work worked working go went going cover covered recap summarise summarize summary
            catch decide decided agree agreed get got topic topics give quick everything"""),
        last_time=r"""(?:last|previous) (?:time|session|chat|conversation)|(?:leave
            |left) off|where were we|(?:pick|carry) (?:up|on) where""",
        whole_list=r"""list(?= all| every| my| our| the)|all (?:of )?(?:my|our|the)
            |every(?= \w+ (?:i|we)\b)|everything|how many(?: times)?|how much(?= ha(?:ve
            |s)| did)|in total|so far|altogether""",
        samples=(
            "The old bridge is made of stone.",
            "I think that you have the wrong one.",
            "There are two spoons in the drawer.",
            "Nobody knew what the sign meant.",
        ),
    ),
)
