"""Choosing a plan's environments from its capabilities map, and putting them in order."""

from typing import Any

from horizon import forms

from overcloud_dashboard.forms import Form, LineInput, Several, make_choices
from overcloud_dashboard.jobs import ChangePage
from overcloud_dashboard.page import Entry
from overcloud_dashboard.wording import reword
from overcloud_pack.caching import cached_property
from overcloud_pack.client import Job
from overcloud_pack.errors import Problem


class _ChoiceForm(Form):
    """All choices are one field, so a problem is kept by the file that it is about."""

    def __init__(self, paths: list[str], **kwargs: Any) -> None:
        super().__init__({"environments": Several(required=False, choices=make_choices(paths))}, **kwargs)
        self.fields["environments"].drawn_by_page = True
        self.problems: dict[str, list[str]] = {path: [] for path in paths}

    def add_problem(self, problem: Problem, code: str) -> None:
        self.add_error(None, reword(problem))
        if problem.file in self.problems:
            self.problems[problem.file].append(reword(problem.message))


class Choose(ChangePage):
    template, tab = "environments.html", "environments"
    intro = (
        "An environment is a set of choices for the plan's templates. A later one overrides an earlier one."
    )

    @cached_property
    def topics(self) -> list[Entry]:
        return list(self.handle.capabilities().values())

    @cached_property
    def enabled(self) -> dict[str, bool]:
        return {
            environment["file"]: environment["enabled"]
            for topic in self.topics
            for environment in _list_environments(topic)
        }

    def form(self, **bound: Any) -> Form:
        on = [file for file, enabled in self.enabled.items() if enabled]
        return _ChoiceForm(list(self.enabled), initial={"environments": on}, **bound)

    def job(self, values: Entry) -> Job[Any]:
        wanted = {*values["environments"]}
        changes = {file: file in wanted for file, was in self.enabled.items() if was != (file in wanted)}
        return self.jobs.choose_environments(changes)

    def show_form(self, form: Form, **more: Any) -> Any:
        chosen = {*form["environments"].value()}
        for topic in self.topics:
            listed = _list_environments(topic)
            for entry in listed:
                entry.update(chosen=entry["file"] in chosen, problems=form.problems[entry["file"]])
            topic.update(size=len(listed), chosen=sum(entry["chosen"] for entry in listed))
            topic["open"] = len(self.enabled) <= 20 or any(
                entry["problems"] or entry["chosen"] != entry["enabled"] for entry in listed
            )
        return super().show_form(
            form,
            topics=[topic for topic in self.topics if topic["size"]],
            order=self.plan["environments"],
            **more,
        )


def _list_environments(topic: Entry) -> list[Entry]:
    return [
        environment
        for group in topic.get("environment_groups") or ()
        for environment in group.get("environments") or ()
    ]


class Order(ChangePage):
    title, tab = "Change Order", "environments"
    intro = "Give each environment its place. A later one overrides an earlier one."

    def form(self, **bound: Any) -> Form:
        paths = self.plan["environments"]
        return Form(
            {
                f"place {path}": forms.FloatField(label=path, initial=place, widget=LineInput)
                for place, path in enumerate(paths, 1)
            },
            **bound,
        )

    def job(self, values: Entry) -> Job[Any]:
        def place(numbered: tuple[int, str]) -> tuple[float, float]:
            # A file that is moved to another's place takes that place.
            old, path = numbered
            return values[f"place {path}"], values[f"place {path}"] - old

        return self.jobs.choose_environments(
            {}, [path for _, path in sorted(enumerate(self.plan["environments"], 1), key=place)]
        )
