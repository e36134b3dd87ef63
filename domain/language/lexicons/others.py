"""Languages of which only a few words are known. One that grows gets a file of its own."""

from mnemolog.domain.language.lexicon import (
    Calendar,
    Lexicon,
    Questions,
    aliases,
    numbered,
    word_set,
)

RUSSIAN = Lexicon(
    questions=Questions(
        function_words=word_set("""я мы ты вы он она мой моя мое мои меня мне у в на о об с
            к по из за для и а но не что чем кто где когда как какой какая какие сколько это
            был была были есть ли"""),
        talk_words=word_set("говорили обсуждали разговаривали разговор делали было"),
        last_time=r"прошлыи раз|остановились",
    ),
    calendar=Calendar(
        units=aliases("""day = день, дня, дней; week = неделе, неделю, недели;
            month = месяц, месяце, месяца; year = год, году, года"""),
        near_days=numbered("позавчера; вчера; сегодня; завтра; послезавтра", -2),
        steps=numbered("прошлой, прошлом; этой, этом; следующей, следующем", -1),
        ago_after="назад",
    ),
    pleasantries=word_set("спасибо привет пока да нет ок хорошо ладно"),
)
ARABIC = Lexicon(pleasantries=word_set("شكرا شكراً مرحبا نعم حسنا"))
HINDI = Lexicon(pleasantries=word_set("धन्यवाद नमस्ते"))
KOREAN = Lexicon(
    questions=Questions(
        particles=r"""\b(?:무슨|무엇|뭐|뭘|어디|언제|누구|어떤|몇|우리|했)\w*|\b[내나제저][가는]?\b|(?<=\w)(?:에서|으로|이지
            |이야|였지|했지|했어|[은는이가을를에의도야])\b""",
        talk_words=word_set("얘기 이야기 대화"),
        last_time=r"지난번|저번",
    ),
    calendar=Calendar(
        units=aliases("day = 일; week = 주; weekend = 주말; month = 달"),
        near_days=numbered("그저께; 어제; 오늘; 내일; 모레", -2),
        steps=numbered("지난; 이번; 다음", -1),
        ago_after="전",
    ),
    pleasantries=word_set("감사합니다 안녕하세요 네"),
)

CHINESE = Lexicon(
    questions=Questions(
        particles=r"什么|怎么|哪里|哪儿|多少|我们|[我你的了吗呢是在哪谁些]",
        talk_words=word_set("聊 说 谈 讨论 做"),
        last_time=r"上次|上一次",
    ),
    calendar=Calendar(
        units=aliases("day = 天; week = 周, 星期, 个星期; month = 个月; year = 年"),
        near_days=numbered("前天; 昨天, 昨晚; 今天; 明天; 后天", -2),
        steps=numbered("上, 去; 这, 本, 今; 下, 明", -1),
        ago_after="前",
    ),
)

JAPANESE = Lexicon(
    questions=Questions(
        particles=r"何|私|誰|[ぁ-ゖ]+",
        talk_words=word_set("話 会話 相談"),
        last_time=r"前回|この前",
    ),
    calendar=Calendar(
        units=aliases("day = 日; week = 週, 週間; month = 月, ヶ月"),
        near_days=numbered("一昨日, おととい; 昨日, きのう; 今日; 明日; 明後日", -2),
        steps=numbered("先; 今; 来", -1),
        ago_after="前",
    ),
)
