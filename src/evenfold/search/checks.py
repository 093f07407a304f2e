"""What the settings' own schema cannot know. It imports no modelling library, so it runs before any work."""

from ..config import TuneSettings, require_classes
from ..errors import SettingsError
from ..models.families import family_named


def check_settings(settings: TuneSettings, classes: list[str]) -> None:
    for name in settings.families:
        family_named(name).require_extra(name)
    for name in settings.space.keys() - set(settings.families):
        raise SettingsError(f"tune.space: '{name}' is not among tune.families")
    require_classes(settings.class_names(), classes)
