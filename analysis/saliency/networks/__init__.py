"""The deep models. Everything here needs the extra `deep`."""
