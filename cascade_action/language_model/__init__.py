"""The optional language model. It only proposes: the repair engine proves its patches, and a person its readings."""

from typing import TYPE_CHECKING

from cascade_action.config.settings import Config

if TYPE_CHECKING:
    from cascade_action.language_model.patches import Suggester


def suggester(config: Config) -> "Suggester | None":
    """None unless the configuration names a model. Keep it from pass to pass, as it counts its calls."""
    if config.language_model is None:
        return None
    from cascade_action.language_model.allowance import CallAllowance
    from cascade_action.language_model.endpoint import Endpoint
    from cascade_action.language_model.patches import Suggester
    from cascade_action.language_model.saved_answers import SavedAnswers

    saved = SavedAnswers(config.state_dir / "language_model")
    return Suggester(Endpoint(config.language_model), saved, CallAllowance(rest=config.sync_seconds))
