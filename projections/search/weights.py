"""What each signal is worth. `benchmarks/tune_ranking.py` fits them and prints these tables."""

# Chosen, not fitted: conversations between people have only one source.
CHOSEN = {"source": 0.3, "role": 1.2}

WITH_VECTORS = {
    "words": 0.48,
    "phrase": 0.97,
    "first_mention": 0.79,
    "answers_words": 1.35,
    "earlier_words": 0.12,
    "nearby_words": 1.16,
    "surrounding_words": 1.41,
    "session_words": 0.65,
    "meaning": 1.68,
    "answers_meaning": 0.61,
    "earlier_meaning": 0.19,
    "session_meaning": 0.98,
    "speaker": 2.49,
    "statement": 0.63,
    "first_person": 0.4,
    "opening": 1.4,
    "answer_type": 2.07,
    "date": 2.28,
    "date_said": 2.45,
    "date_mentioned": 1.39,
}

WORDS_ALONE = {
    "words": 1.36,
    "phrase": 0.87,
    "first_mention": 0.35,
    "answers_words": 2.23,
    "earlier_words": 0.33,
    "nearby_words": 1.22,
    "surrounding_words": 1.65,
    "session_words": 1.31,
    "speaker": 2.45,
    "statement": 0.59,
    "first_person": 0.36,
    "opening": 0.78,
    "answer_type": 2.08,
    "date": 2.2,
    "date_said": 2.59,
    "date_mentioned": 1.35,
}
