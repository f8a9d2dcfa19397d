from rules.cases.writing import add_case
from rules.catalogue.prompts import create_prompt
from tests.url_access import AUTHORS, MEMBERS, PIPELINE, Access


def table(team):
    author = team.actor("author")
    prompt = create_prompt(actor=author, slug="tested")
    slug = {"slug": prompt.slug}
    case = slug | {"id": add_case(actor=author, prompt=prompt, message="Hi").pk}
    return [
        Access("cases", MEMBERS, kwargs=slug),
        Access("case-new", AUTHORS, kwargs=slug),
        Access("cases-upload", AUTHORS, kwargs=slug),
        Access("cases-delete", AUTHORS, "post", slug, {"case": case["id"]}),
        Access("case", MEMBERS, kwargs=case),
        Access("case", AUTHORS, "post", case, {"message": "Ho"}),
        Access("api-cases", MEMBERS | PIPELINE, kwargs=slug),
        Access("api-cases", AUTHORS, "post", slug, {"message": "Ho"}),
        Access("api-cases-upload", AUTHORS, "post", slug),
        Access("api-case", MEMBERS | PIPELINE, kwargs=case),
        Access("api-case", AUTHORS, "patch", case, {"message": "Ho"}),
        Access("api-case", AUTHORS, "delete", case),
    ]
