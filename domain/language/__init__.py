"""How a text is read: its words, sentences, dates and numbers, with one lexicon a language."""
