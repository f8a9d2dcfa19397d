import re

from django.core.validators import RegexValidator

from rules.formats.limits import KEY, MAX_KEY_CHARS

validate_name = RegexValidator(
    rf"\A{KEY.pattern}\Z",
    f"A name is part of URLs and file names, so it takes up to {MAX_KEY_CHARS} letters, digits, "
    "hyphens, dots and underscores, and starts with a letter or digit.",
)
validate_tool_name = RegexValidator(
    r"\A[A-Za-z_][\w-]{0,63}\Z",
    "Providers take a tool name of up to 64 ASCII letters, digits, hyphens and underscores.",
    flags=re.ASCII,
)
validate_environment_name = RegexValidator(
    r"\A[a-z][a-z0-9_-]{0,39}\Z",
    "An environment's name starts with a lower-case letter, so that it cannot pass for a release "
    "number, and has up to 40 letters, digits, hyphens and underscores.",
)
validate_variable_name = RegexValidator(
    r"\A\w{1,80}\Z", "A variable's name takes letters, digits and underscores."
)
