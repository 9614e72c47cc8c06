"""Tests anyone's endpoints by calling them as AGIL would."""

from gateway.checker.results import CaseResult, Level, Problem, Report
from gateway.checker.runner import check

__all__ = ["CaseResult", "Level", "Problem", "Report", "check"]
