import pytest

from protocol import TunedeckError
from protocol.spec import TasksSpec
from protocol.state import Task
from tuned.rules import task_filter

LAYERS = [Task(index=0, name="conv2d", label="conv2d 64→64 3x3 @56x56", constructed=True)]


def test_a_job_file_that_skips_winograd_s_tasks_serves_a_job_with_layers():
    assert task_filter.applied(LAYERS, TasksSpec(skip=["Winograd"])) == LAYERS


@pytest.mark.parametrize("wanted", [TasksSpec(only=["winograd"]), TasksSpec(skip=["fused_nn_dense"])])
def test_a_name_that_only_the_engine_s_own_tasks_have_is_refused_with_the_way_to_get_them(wanted):
    with pytest.raises(TunedeckError, match=r"or set graph\.layers = false"):
        task_filter.applied(LAYERS, wanted)
