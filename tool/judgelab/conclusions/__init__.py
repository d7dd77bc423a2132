"""Tables in; the verdict, alarms and advice out, as sentences.

Advice is written here alone, with every table in view, so that it cannot contradict one.
"""
