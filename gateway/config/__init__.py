"""The settings of `gateway.toml`: one module for each section."""

from gateway.config.base import OutboundSettings, required_secret, secret
from gateway.config.loading import load
from gateway.config.settings import Settings, TenantSettings

__all__ = ["OutboundSettings", "Settings", "TenantSettings", "load", "required_secret", "secret"]
