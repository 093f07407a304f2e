"""What the settings' own schema cannot know. It is checked before any work."""

from ..config import TuneSettings, require_classes
from ..errors import SettingsError
from ..models.families import Family, Range, family_named
from ..models.families.boosters import Booster


def check_settings(settings: TuneSettings, classes: list[str]) -> None:
    for name in settings.families:
        family_named(name).require_extra(name)
    for name in settings.space.keys() - set(settings.families):
        raise SettingsError(f"tune.space: '{name}' is not among tune.families")
    for name, choices in settings.space.items():
        family = family_named(name)
        for key in choices.keys() - {*family.space, "keep_features"}:
            if not _takes(family, key, choices[key][0]):
                raise SettingsError(
                    f"tune.space.{name}.{key}: unknown key; the searched ones are {', '.join(family.space)}"
                )
    require_classes(settings.class_names(), classes)


def _takes(family: Family, key: str, value: object) -> bool:
    some = {name: values.low if isinstance(values, Range) else values[0] for name, values in family.space.items()}
    try:
        # The boosters' libraries ignore keys that they do not know, so only their declared ones are safe.
        return not isinstance(family.build(seed=0, **some, **{key: value}), Booster)
    except TypeError:
        return False
