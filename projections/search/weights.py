"""What each signal is worth. `benchmarks/tune_ranking.py` fits them and prints these tables."""

# Chosen, not fitted: conversations between people have only one source.
CHOSEN = {"source": 0.3, "role": 1.2}

WITH_VECTORS = {
    "words": 0.26,
    "phrase": 1.0,
    "first_mention": 0.68,
    "answers_words": 0.98,
    "earlier_words": 0.0,
    "nearby_words": 0.56,
    "surrounding_words": 1.08,
    "session_words": 0.17,
    "meaning": 1.65,
    "answers_meaning": 0.8,
    "earlier_meaning": 0.13,
    "session_meaning": 1.18,
    "speaker": 2.61,
    "statement": 0.56,
    "first_person": 0.41,
    "opening": 1.21,
    "answer_type": 2.02,
    "date": 2.04,
    "date_said": 2.61,
    "date_mentioned": 1.3,
}

WORDS_ALONE = {
    "words": 1.02,
    "phrase": 0.7,
    "first_mention": 0.13,
    "answers_words": 1.99,
    "earlier_words": 0.09,
    "nearby_words": 0.93,
    "surrounding_words": 1.53,
    "session_words": 1.11,
    "speaker": 2.59,
    "statement": 0.59,
    "first_person": 0.37,
    "opening": 0.77,
    "answer_type": 2.12,
    "date": 2.0,
    "date_said": 2.54,
    "date_mentioned": 1.32,
}
