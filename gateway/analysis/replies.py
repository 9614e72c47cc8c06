"""What an ordinary reply and the fallback have in common."""

from gateway.analysis.compliance import findings
from gateway.analysis.compliance.findings import Breach
from gateway.config.analysis import AnalysisSettings
from gateway.contract import AnalysisRequest, AnalysisResponse, Finding, Lang, Notes
from gateway.drafts import Engine


def local_engine(fallback: str | None) -> Engine:
    return Engine.local("rules and quotes", fallback)


def selected(
    breaches: list[Breach], notices: list[Finding], lang: Lang, options: AnalysisSettings
) -> tuple[list[Finding], list[Breach]]:
    if options.skip_findings_agil_makes:
        breaches = [breach for breach in breaches if not breach.agil_finds_it]
    return findings.for_reply(breaches, notices, lang)


def response(
    request: AnalysisRequest, found: list[Finding], notes: Notes, shared: str, engine: Engine
) -> AnalysisResponse:
    """`notes` have the whole meeting's summary. AGIL shows theirs to guests, so it is moved."""
    return AnalysisResponse(
        request_id=request.request_id,
        findings=found,
        summary=notes.summary,
        notes=notes.model_copy(update={"summary": shared}),
        provider=engine.provider,
        model=engine.model,
    )
