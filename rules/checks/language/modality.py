"""The words by which a clause requires, permits or forbids."""

import re

from rules.checks.language.vocabulary import any_of

MODAL = re.compile(
    r"\b(?:(?P<excuse>need not|(?:do|does) not (?:need|have) to|(?:there is )?no need (?:to|for)"
    r"|(?:is|are) not (?:required|obliged|obligated|responsible) (?:to|for))"
    r"|(?P<permit>may|can|(?:is|are) (?:allowed|permitted|free) to|feel free to"
    r"|it is (?:fine|ok|okay|acceptable) to)(?! not| never)"
    r"|must|should|shall|will|may|can|needs? to|needs(?= an? | at )|ha(?:s|ve) to"
    r"|ought to|agrees? to|takes? place"
    r"|(?:is|are) to (?=be (?!avoided|omitted|excluded))"
    r"|(?:is|are) (?=not (?:allowed |permitted )?to|(?:forbidden|prohibited) (?:to|from))"
    r"|(?:is|are) (?:required|expected|obliged|obligated) to)\b ?"
)
NEGATION = re.compile(
    any_of(
        """do not, does not, not to, not (?:allowed|permitted) to, not, never(?: ever)?, no,
        neither, none of, nothing(?= should| must| may), play no (?:part|role),
        avoid(?:ing)?, refrain from, abstain from, omit, exclude, skip, ignore,
        (?:refuse|decline|reject)(?: any| all)? requests? (?:to|for), disregard, refuse to,
        decline to, leave out, (?:steer|stay) (?:clear of|away from),
        be (?:free|devoid) (?:of|from), under no circumstances?, in no (?:event|case),
        at no (?:point|time), eliminate, downplay, forgo, withhold, lack, prohibit, forbid,
        (?:forbidden|prohibited) (?:to|from), (?:be|remain) (?:silent on|without),
        have nothing to do with, stop short of, do without, (?:advise|warn|caution) against,
        (?:make|contain|include|have|use|be|give|apply|offer|provide|assume|take|accept) no"""
    )
    + r"\b ?"
)
BANNED = re.compile(
    r" ?\b(?:are to be|is|are|be) (?:an? |\w+ly )?"
    r"(?:(?:forbidden|prohibited|not (?:allowed|permitted))"
    r"(?! to| from)|banned|omitted|absent|disallowed|off.limits|out of scope|excluded|avoided"
    r"|dropped|(?:(?<=can be )|(?<=may be ))(?:skipped|waived)|(?:left|kept) out)\b.*"
)
LEFT_OUT = re.compile(
    r"(?:keep|leave) (.+) un(?:disclos|mention|nam|stat|specifi|address)ed\b.*"
    r"|(?:be|be left|remain|stay|go) un(?!der|bias|interest|ifi|hurri|adorn|limit)(\w+ed)\b.*"
    r"|(?:leave|keep) (.+) (?:out|aside)\b.*"
    r'|.*?\b(\w+)-free\b(?!,).*|replace [a-z ]*("\w+") (?:with|by) .*'
)
STATED_LIMIT = re.compile(r"(.*\b(?:maximum|minimum|limit)\b.*?) (?:is|are) (.*\d.*)")
ALLOWED = re.compile(r"(.+?) (?:is|are) (?:(allowed|permitted)|required|mandatory)\b(.*)")
TAIL = re.compile(
    r",? (?:without|with no|instead of|rather than|avoiding|excluding|omitting|free of|devoid of"
    r"|steering clear of|(?:making|using|giving|naming) no)\b"
    r"|, (?:not|never|no)\b"
)
COMPARISON = re.compile(r"(?:more|less|fewer|longer|shorter) than|(?:only|just|need|have to)\b")
"""After a negation, these make it a limit or an excuse and not a ban."""
UNSPACED_FORCE = re.compile(
    r"(?P<forbid>不要|不得|禁止|切勿|请勿|不能|不可|不应|避免|严禁|绝不|ないで|しない|てはいけ|しません)"
    r"|(?P<permit>可以|允许|てもよい|てもいい)|必须|务必|应该|请|始终|总是|要|ください|必ず"
)
