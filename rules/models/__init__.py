from rules.models.changes import BudgetException, Change, Comment, Review, Waiver
from rules.models.entries import Rule, Scenario, Tool
from rules.models.prompts import Health, Prompt
from rules.models.releases import Environment, Move, Release, ReleaseContent

__all__ = [
    "BudgetException",
    "Change",
    "Comment",
    "Environment",
    "Health",
    "Move",
    "Prompt",
    "Release",
    "ReleaseContent",
    "Review",
    "Rule",
    "Scenario",
    "Tool",
    "Waiver",
]
