"""A small prompt that uses every layer."""

from dataclasses import replace

from charter_client import Bundle
from charter_client.bundle_format import build_bundle
from charter_client.catalogue import Catalogue, Rule, Scenario, Tool


def spec(key, scenario, body, **fields):
    return Rule(key=key, body=body, priority="P2-SCENE", layer="L2", scenario=scenario, **fields)


def detail(key, body, priority="P3-EX", **fields):
    return Rule(key=key, body=body, priority=priority, layer="L3", **fields)


def safety(key, body):
    return Rule(key=key, body=body, priority="P0-SEC", layer="L0")


SHOP = Catalogue(
    rules=(
        safety("cards", "Never repeat a card number."),
        Rule(key="tone", body="Be brief and kind."),
        Rule(key="sign-off", body="End with the order number.", phase="answer"),
        spec("voice-style", "voice", "Use no Markdown."),
        spec("voice-ending", "voice", "Spell out digits.", phase="answer"),
        spec("crm-fields", "crm", "An account id starts with AC."),
        spec("refund-window", "refunds", "Refunds are possible for thirty days."),
        spec("delivery-late", "delivery", "Offer a voucher for a late parcel."),
        detail("refund-case", "A gift is refunded to its buyer.", scenario="refunds"),
        detail("battery", "A swollen battery must not be posted.", "P0-SEC", triggers=("swollen",)),
        detail("allergy", "List the allergens.", examples=("Does this cake contain nuts?",)),
        Rule(key="fee", body="Delivery costs 4 euros.", layer="L4", source="price list"),
    ),
    scenarios=(
        Scenario(key="crm", description="Customer accounts", sources=("crm",)),
        Scenario(
            key="delivery",
            description="Shipping and parcels",
            patterns=(r"\bTRK\d+",),
            examples=("Where is my parcel?", "My package has not arrived", "Track my delivery"),
        ),
        Scenario(
            key="refunds",
            description="Refunds and returns",
            examples=("I want my money back", "Refund my order", "How do I return these shoes?"),
            least_tier=2,
            risk="financial",
        ),
        Scenario(key="voice", description="Telephone calls", entry_points=("phone",)),
    ),
    tools=(
        Tool(key="account", description="Read an account.", sources=("crm",)),
        Tool(key="cross_report", description="Join sources.", min_sources=2),
        Tool(key="hang_up", description="End the call.", entry_points=("phone",)),
        Tool(key="orders", description="List orders."),
        Tool(key="schema", description="Describe the fields.", once=True),
    ),
)


def released(catalogue=SHOP, *extra_rules, release=1, **settings):
    catalogue = replace(
        catalogue,
        rules=(*catalogue.rules, *extra_rules),
        settings=replace(catalogue.settings, **settings),
    )
    return build_bundle(catalogue, prompt="shop", release=release, count_tokens=len)


def bundle_of(*arguments, **settings):
    return Bundle(released(*arguments, **settings))


def texts(turn):
    return {block.name: block.text for block in turn.blocks}
