from django.urls import path

from memory.portal import door, views

FACT = "facts/<uuid:uid>/<slug:digest>"

urlpatterns = [
    path("", views.facts, name="portal"),
    path("enter/<slug:secret>", door.enter, name="portal-enter"),
    path("leave", door.leave, name="portal-leave"),
    path("add", views.add, name="portal-add"),
    path(FACT, views.fact, name="portal-fact"),
    path(f"{FACT}/edit", views.edit, name="portal-edit"),
    path(f"{FACT}/forget", views.forget, name="portal-forget"),
    path("groups/<uuid:uid>/forget", views.forget_group, name="portal-forget-group"),
    path("questions/<int:question>", views.answer, name="portal-answer"),
    path("history", views.history, name="portal-history"),
    path("privacy", views.privacy, name="portal-privacy"),
    path("pause", views.pause, name="portal-pause"),
    path("download", views.download, name="portal-download"),
    path("erase", views.erase_everything, name="portal-erase"),
]
