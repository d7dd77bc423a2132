"""Judge endpoints in, JSONL out. Needs the `collect` extra, and only the command line uses it.

plan, rubric, items → design (the calls) → prompts → workers → endpoint → responses (a reply) or
failures → replies (an answer, or a null) → journal (a record) → storage (a line).
"""
