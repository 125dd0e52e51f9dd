import numpy as np
import pytest

from support import r_outputs


@pytest.fixture(params=["mean", "regression"])
def strucchange(request):
    """The data of a model, and what R's strucchange makes of them."""
    outputs = r_outputs("breaks")
    data = (outputs["nile"], None) if request.param == "mean" else (outputs["y"], np.c_[outputs["a"], outputs["b"]])
    return data, {name.removeprefix(f"{request.param}_"): values for name, values in outputs.items()}
