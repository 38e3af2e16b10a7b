def pytest_ignore_collect(config):
    """These modules import heavy libraries, so the quick suite must not even load them."""
    return config.option.markexpr == "not pipeline" or None
