from django.urls import include, path

from rules.pages import change, document, editor, health, importing, releases, rule, settings

of_a_prompt = [
    path("", document.document, name="prompt"),
    path("rules/<str:key>/", rule.rule_page, name="rule"),
    path("rules/<str:key>/restore/<int:version>/", rule.restore_version, name="restore"),
    path("edit/<str:kind>/", editor.editor, name="editor"),
    path("changes/", change.change_list, name="changes"),
    path("releases/", releases.release_list, name="releases"),
    path("releases/<int:number>/", releases.release_page, name="release"),
    path("releases/<int:number>/promote/", releases.promote_page, name="promote"),
    path("environments/<str:name>/rollback/", releases.rollback_page, name="rollback"),
    path("health/", health.health_page, name="health"),
    path("health/waive/", health.waive, name="health-waive"),
    path("settings/", settings.settings_page, name="prompt-settings"),
    path("emergency/", settings.emergency_page, name="emergency"),
    path("purge/", settings.purge_page, name="purge"),
    path("archive/", settings.archive_page, name="archive"),
]
urlpatterns = [
    path("import/", importing.import_page, name="import"),
    path("new-prompt/", importing.new_prompt, name="new-prompt"),
    path("prompts/<str:slug>/", include(of_a_prompt)),
    path("changes/<int:id>/", change.change_page, name="change"),
    path("changes/<int:id>/<slug:name>/", change.change_action, name="change-action"),
]
