from django.db import models

from governance.scanning.secrets import mask


class MaskedText(models.TextField):
    """Prose that no check reads, so a secret in it is masked before it is ever stored."""

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        text = mask(getattr(model_instance, self.attname))
        setattr(model_instance, self.attname, text)
        return text
