"""The real pylink, held to its dummy mode."""

from types import SimpleNamespace


def dummy_sdk(pylink):
    """Whatever the address, it opens `EyeLink(None)`. It logs each call to that in `calls`.

    A call after `close` would use the network, so it is only noted in `after_close`.
    """
    sdk = SimpleNamespace(**vars(pylink), calls=[], after_close=[])

    class Dummy(pylink.EyeLink):
        closed = False

        def __getattribute__(self, name):
            found = super().__getattribute__(name)
            if name.startswith("_") or not callable(found):
                return found

            def logged(*arguments):
                if self.closed:
                    return sdk.after_close.append(name)
                sdk.calls.append((name, arguments))
                result = found(*arguments)
                self.closed = name == "close"
                return result

            return logged

    sdk.EyeLink = lambda address: Dummy(None)
    return sdk
