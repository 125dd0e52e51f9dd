from nns_rs._core import comparison as comparison
from nns_rs._core import dependence as dependence
from nns_rs._core import derivatives as derivatives
from nns_rs._core import ensembles as ensembles
from nns_rs._core import moments as moments
from nns_rs._core import regression as regression
from nns_rs._core import settings as settings
from nns_rs._core import smoothers as smoothers
