from .regressor import SonfinRegressor as SonfinRegressor
from .rules import draw_rules as draw_rules
