"""One page, to read offline or to send, built from the tables that fit the data."""

from judgelab.publish.report.build import write_report

__all__ = ["write_report"]
