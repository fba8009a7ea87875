"""What a recording is: geometry, tables, quality measures, the journal and the HDF5 format."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
