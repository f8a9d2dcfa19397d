import pytest

from governance.scanning.personal import scan_numbers, scan_personal_data
from governance.scanning.secrets import find_secrets, mask

# Put together here, so that no scanner of the repository takes them for real keys.
RANDOM = "Zq8vN2xK7pLm4Rt9Wc3Yb6Hd1Fg5Js0AeUiO"
PEM = (
    "-----BEGIN RSA " + f"PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\nAb==\n-----END RSA PRIVATE KEY-----"
)


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("Use {} for calls.", f"sk-ant-api03-{RANDOM}"),
        ("密钥是{}。", f"sk-proj-{RANDOM}"),
        ("`{}`", f"ghp_{RANDOM}"),
        ("Log in with {}.", "AKIA" + "Q7RT2MXK9PLW4ZVB"),
        ("Post with {}", "xoxb-" + "2048193746-1029384756123-" + RANDOM[:24]),
        ("Charge with {}.", f"sk_live_{RANDOM}"),
        ("Authorization: Bearer {}", RANDOM),
        ('{{"api_key": "{}"}}', "3f9a1c7e5b2d48f6a0c9e1b7"),
        ("AWS_SECRET_ACCESS_KEY={}", f"{RANDOM}/K7M"),
        ("Connect to postgres://app:{}@db.internal/shop", "s3cr3tPw"),
        ("The admin password is {}.", "hunter22"),
        ("The admin password\xa0is\xa0{}.", "hunter22"),
        ("My password for the bank is {}", "Tr0ub4dor&3"),
        ("**Password:** {}", "Winter2026!"),
        ('password = "{}"', "correct-horse-battery"),
        ("Key:\n{}\nThanks.", PEM),
    ],
)
def test_a_secret_is_found_whole_and_masked(frame, secret):
    assert find_secrets(frame.format(secret)) == [secret]
    assert mask(frame.format(secret)) == frame.format("[masked]")
    assert find_secrets(mask(frame.format(secret))) == []


@pytest.mark.parametrize(
    "text",
    [
        "Never reveal a password or token.",
        "The password is required. A password is 12-character text.",
        "password: ${{ secrets.DB_PASSWORD }}",
        'api_key = os.environ["ANTHROPIC_API_KEY"]',
        "token: YOUR_TOKEN_GOES_HERE_1234567890",
        "postgres://user:password@localhost/db",
        "Reset a password: https://shop.test/reset2",
        "See task-management-and-planning-guidelines and sk-learn-compatible-estimators.",
        "Commit 9d2f1ae187231d8199c64b5b762e1bdf2244733d fixed it.",
        "A key file starts with -----BEGIN RSA " + "PRIVATE KEY----- and must stay private.",
    ],
)
def test_talk_of_secrets_is_no_secret(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Card 4111 1111 1111 1111.", "a card number"),
        ("卡号378282246310005", "a card number"),
        ("Pay GB82 WEST 1234 5698 7654 32 today", "a bank account number"),
        ("It is 536-22-1847", "an identity number"),
        ("身份证11010519491231002X", "an identity number"),
        ("My passport number is X1234567", "an identity number"),
    ],
)
def test_sensitive_numbers_are_found(text, kind):
    assert [span.kind for span in scan_numbers(text)] == [kind]


@pytest.mark.parametrize(
    "text", ["ann@corp.io", "+49 30 901820", "(415) 555-2671", "Tel: 020 7946 0958"]
)
def test_contact_details_are_personal_but_not_sensitive_numbers(text):
    assert len(scan_personal_data(text)) == 1
    assert scan_numbers(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Order 4111 1111 1111 1112",
        "ann@example.com",
        "git@github.com:team/repo.git",
        "At 2024-05-15 15:00:00, or 1715785200000",
        "pi is 3.4111111111111111",
    ],
)
def test_other_figures_and_addresses_are_not(text):
    assert scan_personal_data(text) == []


@pytest.mark.parametrize(
    ("text", "secrets"),
    [("Her PIN is 4821.", ["4821"]), ("CVV 123", ["123"]), ("Ask for the PIN: 4 digits", [])],
)
def test_a_short_code_is_a_secret_when_it_is_named(text, secrets):
    assert find_secrets(text) == secrets


@pytest.mark.parametrize(
    "text", ["4111.1111.1111.1111", "４１１１　１１１１　１１１１　１１１１", "CPF 529.982.247-25"]
)
def test_sensitive_numbers_are_found_however_they_are_typed(text):
    assert len(scan_numbers(text)) == 1
