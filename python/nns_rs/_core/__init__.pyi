from nns_rs._core import moments as moments
from nns_rs._core import settings as settings
