"""What reviewers write once for all who ask: verified answers, and the gaps that need one."""
