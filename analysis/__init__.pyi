from .cohort import Cohort as Cohort
from .cohort import load_cohort as load_cohort
from .exclusions import ExclusionRules as ExclusionRules
from .exclusions import Verdict as Verdict
from .exclusions import judge_session as judge_session
from .settings import AnalysisSettings as AnalysisSettings
