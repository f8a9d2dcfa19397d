"""Reading the instructions in a rule, so that `rules.checks.opposition` can compare them.

For the rule "If the user is angry, **don't** offer discounts or coupons.":

    sentences    finds the sentence, and leaves out code, tables and examples
    normalising  "if the user is angry, do not offer discounts or coupons"
    clauses      the condition "if the user is angry", and one clause
    force        it forbids "offer discounts or coupons"
    directives   the action "offer" on the objects "discounts" and "coupons", and whatever
                 `quantities` and `qualities` find in it

`softening` and `switches` serve `weakens-safety` alone.

The word lists are in `words/`. To teach the checks a word, add it there.
"""
