"""The parts of a zone's configuration, in the order in which a file has them and a change writes them."""

from selvedge_deploy.configuration.sections import listed, pages, records, rules, settings
from selvedge_deploy.configuration.sections.base import Section

SECTIONS: tuple[type[Section], ...] = (
    settings.Serving,
    settings.Settings,
    settings.UniversalSsl,
    settings.OriginPulls,
    settings.ClientCertificates,
    settings.UrlNormalization,
    settings.Dnssec,
    records.Records,
    rules.CustomRulesets,
    rules.Rules,
    listed.AccessRules,
    listed.PageRules,
    pages.ErrorPages,
    listed.LoadBalancers,
    listed.Spectrum,
    listed.Apps,
)
