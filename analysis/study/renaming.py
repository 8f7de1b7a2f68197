"""Choices that follow their columns to new names."""

from collections.abc import Mapping

from .settings import ROLES, Family, Settings, joined_name


def with_new_names(settings: Settings, new_names: Mapping[str, str]) -> Settings:
    def new(name: str) -> str:
        return new_names.get(name, name)

    def family(name: str, columns: tuple[str, ...]) -> Family:
        members = tuple(map(new, columns))
        return Family(joined_name(members) if name == joined_name(columns) else name, members)

    roles = {key: settings.columns_of(key, new_names) for key in ("target", *ROLES, "segment_by", "period_by")}
    return settings.changed(
        **{key: joined_name(map(new, columns)) for key, columns in roles.items() if columns},
        **{key: [*map(new, getattr(settings, key))] for key in ("exclude", "include", "probe_columns")},
        **{
            key: [(new(name), value) for name, value in getattr(settings, key)]
            for key in ("kinds", "gaps", "orders", "display_names")
        },
        lever=settings.lever and new(settings.lever),
        after_lever=[*map(new, settings.after_lever)],
        comments=[*map(new, settings.comments)],
        fill_down=settings.fill_down and new(settings.fill_down),
        families=settings.families and [family(*each) for each in settings.families],
    )
