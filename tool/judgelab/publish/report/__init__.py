"""One page, to read offline or to send, made by running the notebooks that fit the data."""

from judgelab.publish.report.build import write_report

__all__ = ["write_report"]
