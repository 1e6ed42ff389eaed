"""A model's answer to "What was the last potassium within a day of `now`?"."""
# The caller supplies `resources` and `now`, and the prelude `datetime`.
# flake8: noqa: F821
# mypy: disable-error-code="name-defined, no-any-return"
POTASSIUM = {"system": "http://loinc.org", "code": "2823-3"}
since = datetime.datetime.fromisoformat(now) - datetime.timedelta(hours=24)

recent = []
for resource in resources:
    if resource["resourceType"] == "Observation" and POTASSIUM in resource["code"]["coding"]:
        taken = datetime.datetime.fromisoformat(resource["effectiveDateTime"])
        if taken >= since:
            recent.append((taken, resource["valueQuantity"]))

taken, quantity = max(recent, key=lambda pair: pair[0])
answer = {"taken": taken, "value": quantity["value"], "unit": quantity["unit"]}
