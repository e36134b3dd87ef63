"""Words that people use whatever they are talking about, so that sharing one is no topic."""

from mnemolog.domain.words import word_set

_GREETINGS = """
    agree aw aww awww bet btw bye cheers congrats congratulations dear definitely dude glad goodbye
    gosh gotcha ha haha hello hey hi hmm lol man mate nah nope oh ok okay omg oof ooh ouch please
    sorry sure thank thx ugh welcome whoa woah woohoo wow ya yay yeah yep yes yo yup buddy bro
"""
_JUDGEMENTS = """
    adorable amazing awesome awful bad beautiful best better big bummer cool crazy cute different
    easy enjoyable epic essential exciting fantastic fascinating favorite favourite fave fine fun
    good gorgeous great happy hard huge important impressive incredible inspiring inspiration
    interesting little lovely lucky meaningful nice perfect positive powerful precious pretty proud
    real rewarding right rough simple small special stoked stunning super sweet terrible thrilled
    tough true unique wonderful worth wrong grateful thankful blast key fulfilling strong
"""
_VERBS = """
    able add appreciate ask became become began begin believe bring brought call came catch chat
    check come continue create decide done enjoy feel felt find found forget forgot gave give given
    go goes gone gonna gotta gotten guess happen hear heard help hold hope imagine keep kept knew
    know known leave left let like look love made make mean meant mention miss need prefer put
    reach remember remind said saw say see seem seen send sent set share show sound start stay stop
    take taken talk tell think thought told took try turn understand use wait wanna want went wish
    wonder work stick push face hang spend spent hit pick provide offer matter care
"""
_VAGUE = """
    absolutely actually almost alone along already always another anyone anything anytime anyway
    anywhere around away back bit bunch certainly couple else enough especially ever every everyone
    everything exactly far finally first forward full hopefully however kind kinda last least less
    lot many may maybe might must never new next nothing often old one others part perhaps probably
    quite rather several shall since someone something sometimes somewhere sort still stuff thing
    though together ton totally truly type two three usually way well whatever whenever whole
    within without yet ahead across behind near towards seriously throughout long
"""
_TIMES = """
    ago currently day daily hour late lately later minute moment month morning night past recent
    recently soon time today tomorrow tonight week weekend year yesterday
    monday tuesday wednesday thursday friday saturday sunday
"""
_ABSTRACT = """
    chance difference experience idea life people person place point reason world journey progress
    effort impact joy passion passionate motivation encouragement word step note update fact
    image photo photography pic picture
"""
_PORTUGUESE = """
    acho agora ainda algo alguém ali amanhã ano anos antes aqui assim bem boa bom coisa coisas dia
    dias disse então era estava estar faz fazer fez fica ficou gente gosta gosto hoje legal lá muita
    muitas muitos nada nunca obrigada obrigado oi olá ontem onde ótimo pode porque posso pouco
    precisa preciso quer quero sei semana sempre será sim sobre tchau ter tinha toda todas todo
    todos tudo vai vamos ver vez vezes vou
"""

CHATTER = word_set(_GREETINGS + _JUDGEMENTS + _VERBS + _VAGUE + _TIMES + _ABSTRACT + _PORTUGUESE)
