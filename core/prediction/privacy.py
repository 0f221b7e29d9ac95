"""What to know before a model leaves this machine."""

from ..models.registry import holds_patients, title


def privacy_notice(model: str) -> str:
    """It is blank if the saved file holds no patient's measurements."""
    if not holds_patients(model):
        return ""
    return (
        f"{title(model)} compares a new patient with its training patients, so the file holds their "
        "measurements, and their classes can be worked out from it. Even without ids, such data can identify "
        "a person. Share it only as you would the cohort."
    )
