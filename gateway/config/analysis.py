"""The `[tenants.NAME.analysis]` section."""

from gateway.config.base import Section


class AnalysisSettings(Section):
    """Meeting analysis."""

    skip_findings_agil_makes: bool = False
    """Leave out the findings that AGIL's own engine plainly makes, as it shows both."""
