"""Reports that an outsider can check: their evidence, their page, and the checker."""
