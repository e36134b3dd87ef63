"""The search index: words, dates and vectors of every document."""
