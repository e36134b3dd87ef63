"""Languages of which only a few words are known. One that grows gets a file of its own."""

from mnemolog.domain.language.lexicon import Lexicon, word_set

RUSSIAN = Lexicon(pleasantries=word_set("спасибо привет пока да нет ок хорошо ладно"))
ARABIC = Lexicon(pleasantries=word_set("شكرا شكراً مرحبا نعم حسنا"))
HINDI = Lexicon(pleasantries=word_set("धन्यवाद नमस्ते"))
KOREAN = Lexicon(pleasantries=word_set("감사합니다 안녕하세요 네"))
