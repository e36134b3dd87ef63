"""What each signal is worth. `benchmarks/tune_ranking.py` fits them and prints these tables."""

# Chosen, not fitted: conversations between people have only one source.
CHOSEN = {"source": 0.3, "role": 1.2}

WITH_VECTORS = {
    "words": 0.53,
    "phrase": 1.04,
    "first_mention": 0.79,
    "answers_words": 1.38,
    "earlier_words": 0.13,
    "nearby_words": 1.13,
    "surrounding_words": 1.34,
    "session_words": 0.61,
    "meaning": 1.62,
    "answers_meaning": 0.58,
    "earlier_meaning": 0.17,
    "session_meaning": 0.95,
    "speaker": 2.49,
    "leaders_words": 0.85,
    "statement": 0.63,
    "first_person": 0.37,
    "opening": 1.35,
    "answer_type": 2.07,
    "date": 2.3,
    "date_said": 2.46,
    "date_mentioned": 1.36,
}

WORDS_ALONE = {
    "words": 1.39,
    "phrase": 0.89,
    "first_mention": 0.37,
    "answers_words": 2.24,
    "earlier_words": 0.35,
    "nearby_words": 1.18,
    "surrounding_words": 1.58,
    "session_words": 1.22,
    "speaker": 2.44,
    "leaders_words": 0.74,
    "statement": 0.59,
    "first_person": 0.34,
    "opening": 0.75,
    "answer_type": 2.09,
    "date": 2.23,
    "date_said": 2.57,
    "date_mentioned": 1.32,
}
