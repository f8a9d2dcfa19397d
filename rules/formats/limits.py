import re

MAX_BYTES = 10 * 1024 * 1024
MAX_RULES = 20_000
MAX_KEY_CHARS = 80
KEY = re.compile(rf"\w[\w.-]{{0,{MAX_KEY_CHARS - 1}}}")
