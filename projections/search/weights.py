"""What each signal is worth. `benchmarks/tune_ranking.py` fits them and prints these tables."""

# Chosen, not fitted: conversations between people have only one source.
CHOSEN = {"source": 0.3, "role": 1.2}

WITH_VECTORS = {
    "words": 0.47,
    "phrase": 0.94,
    "first_mention": 0.77,
    "answers_words": 1.35,
    "earlier_words": 0.13,
    "nearby_words": 1.16,
    "surrounding_words": 1.42,
    "session_words": 0.65,
    "meaning": 1.67,
    "answers_meaning": 0.61,
    "earlier_meaning": 0.19,
    "session_meaning": 0.98,
    "speaker": 2.49,
    "statement": 0.63,
    "first_person": 0.39,
    "opening": 1.4,
    "answer_type": 2.07,
    "date": 2.29,
    "date_said": 2.45,
    "date_mentioned": 1.4,
}

WORDS_ALONE = {
    "words": 1.34,
    "phrase": 0.87,
    "first_mention": 0.34,
    "answers_words": 2.24,
    "earlier_words": 0.33,
    "nearby_words": 1.22,
    "surrounding_words": 1.65,
    "session_words": 1.3,
    "speaker": 2.45,
    "statement": 0.6,
    "first_person": 0.36,
    "opening": 0.78,
    "answer_type": 2.08,
    "date": 2.21,
    "date_said": 2.59,
    "date_mentioned": 1.35,
}
